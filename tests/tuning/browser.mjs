// Uses the pages that report.rs has put in the folder that is its argument.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"], timeout: 180_000 });
const page = await browser.newPage();
page.setDefaultTimeout(180_000);

/** @type {string[]} */
const mishaps = [];
page.on("pageerror", (error) => mishaps.push(error.message));
page.on("console", (message) => mishaps.push(message.text()));
page.on("request", (request) => request.isNavigationRequest() || mishaps.push(request.url()));

/** @type {(name: string) => Promise<unknown>} */
const open = (name) => page.goto(pathToFileURL(join(process.argv[2], name)).href);
/** @type {(selector: string) => Promise<string>} */
const text = (selector) => page.locator(selector).innerText();
/** @type {() => Promise<number>} */
const listed = () => page.locator("#verdicts details").count();
/** @type {() => Promise<string>} */
const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

try {
  await open("full.html");
  assert.match(await text("#totals"), /Allowed\s+6,000/);
  assert.match(await text("#left-out"), /2 of 2 stopped calls and 5,000 of 6,000 others/);
  assert.equal(await page.locator("#chart .deny, .lane .deny").count(), 2);
  assert.equal(await listed(), 100);
  await page.click("#more-verdicts");
  assert.equal(await listed(), 200);

  await page.keyboard.press("/");
  await page.keyboard.type("ONERROR echo");
  assert.match(await text("#verdicts code"), /<\/script><!--<img src=x onerror="document.title=1">' \\u\{202e\}/);
  assert.equal(await page.title(), "autogate report");
  await page.fill("#search", "");

  await page.click("#decisions .deny");
  assert.equal(await listed(), 1);
  await page.click("#decisions .deny");
  await page.locator(".session").first().click();
  assert.equal(await text("#verdicts code"), "git push origin main");

  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);
  await page.setViewportSize({ width: 380, height: 800 });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));

  await open("empty.html");
  assert.match(await text("#about"), /^No verdicts/);
  await open("replay.html");
  assert.equal(await listed(), 10);
  assert.deepEqual(mishaps, []);

  // Even code that got into the page could load nothing.
  const blocked = await page.evaluate(() => fetch("data:,x").then(() => false, () => true));
  assert.ok(blocked);
} finally {
  await browser.close();
}
