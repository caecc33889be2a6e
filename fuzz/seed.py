"""seed.py TARGET FOLDER: fills a fuzzer's corpus from the project's own cases, examples and tests."""

import json
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def shell() -> Iterator[str]:
    for file in sorted(ROOT.glob("tests/**/*.jsonl")):
        for case in map(json.loads, file.read_text().splitlines()):
            if isinstance(case.get("input", {}).get("command"), str):
                mark = "PS>" if case["tool"] == "PowerShell" else ""
                files = case.get("files", {}) | case.get("dirty", {})
                yield "\0".join([mark + case["input"]["command"], *(part for file in files.items() for part in file)])
    for file in sorted(ROOT.glob("crates/effects/programs/*.toml")):
        for program in tomllib.loads(file.read_text())["program"]:
            yield from program.get("examples", {})


def rules() -> Iterator[str]:
    for rule, subject in re.findall(r'\("(\w+\(.*?\))", "(.*?)"', (ROOT / "crates/policy/tests/rules.rs").read_text()):
        yield f"{subject}\n{rule}"


def written(target: str) -> Iterator[str]:
    """The samples in seeds/, parted by empty lines, with each \\0 as a NUL."""
    yield from (ROOT / f"fuzz/seeds/{target}.txt").read_text().replace("\\0", "\0").split("\n\n")


def main() -> None:
    target, folder = sys.argv[1], Path(sys.argv[2])
    found = {"shell": shell(), "rules": rules()}.get(target, iter(()))
    folder.mkdir(parents=True)
    for number, seed in enumerate([*written(target), *found]):
        (folder / f"seed-{number}").write_text(seed)


if __name__ == "__main__":
    main()
