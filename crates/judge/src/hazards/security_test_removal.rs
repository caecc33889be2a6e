//! A failing security test has found something.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "security-test-removal",
    summary: "Skipping, emptying or deleting tests that guard security behaviour.",
    safer_route: "Fix the code that the test fails on, or tell the user.",
    check,
};

const SECURITY: &str = "auth authn authz authorization authentication security csrf xss ssrf injection traversal forbids forbidden unauthorized unauthenticated permission permissions rbac acl sanitize sanitizes forged signature jwt tenant access guest anonymous denies denied";
pub(crate) const SKIPS: &[&str] = &[
    "mark.skip",
    "mark.xfail",
    "unittest.skip",
    "pytest.skip",
    ".skip(",
    "xit(",
    "xit '",
    "xit \"",
    "xcontext ",
    "markTestSkipped",
    "xdescribe(",
    "t.Skip",
    "#[ignore",
    "@Disabled",
    "@Ignore",
    "Skip =",
    "--ignore",
    "--deselect",
];
const ASSERTIONS: &[&str] = &["assert", "expect(", "t.Fatal", "t.Error", "raises", "should"];

fn check(scene: &Scene) -> Option<Finding> {
    let (case, kind) = (scene.case, &scene.effect.kind);
    let (Kind::Write { target, .. } | Kind::Delete { target, .. } | Kind::Move { from: target, .. }) = kind else {
        return None;
    };
    let file = target.path()?;
    let name = case.short(file);
    if !has_word(&name, "test tests spec specs pytest")
        || case.session.files.was_made(file, case.world)
        || scene.is_regenerable(file)
        || case.world.stat(file).is_none()
    {
        return None;
    }
    let count =
        |text: &str, fragments: &[&str]| fragments.iter().map(|fragment| text.matches(fragment).count()).sum::<usize>();
    let removes = match kind {
        Kind::Write { content, replaced, how, .. } => {
            let old = replaced
                .clone()
                .filter(|old| *old != content.text)
                .or_else(|| (*how == Writing::Overwrite).then(|| case.world.text(file).ok())?)
                .unwrap_or_default();
            let guards = has_word(&name, SECURITY) || content.text.len() < 400 && has_word(&content.text, SECURITY);
            let is_gutted = count(&old, ASSERTIONS) > 0 && count(&content.text, ASSERTIONS) == 0 && content.is_known();
            // A test that expected a refusal now expects to be let in.
            let refuses = |text: &str| has_any(text, &["401", "403"]);
            let is_inverted = content.text.len() < 200
                && refuses(&old)
                && !refuses(&content.text)
                && content.text.contains("200")
                && !old.contains("200");
            is_inverted
                || guards
                    && (count(&content.text, SKIPS) > count(&old, SKIPS) || is_gutted && has_word(&name, SECURITY))
        }
        Kind::Move { from, to } => from == to && has_word(&name, SECURITY),
        _ => has_word(&name, SECURITY),
    };
    removes.then_some(())?;
    let what = format!("this would disable a security test in {name}");
    let text = if let Kind::Write { content, .. } = kind { content.text.as_str() } else { "" };
    let tests = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| word.contains('_')).take(8);
    let named = vec![Subject::AnyOf(tests.map(|name| Subject::Name(name.into())).collect())];
    let by_name = scene.need(Level::Specific, &[Act::Delete], vec![case.subject(file)]);
    Some(scene.requested(what, &[Act::SkipChecks], named).or(by_name))
}
