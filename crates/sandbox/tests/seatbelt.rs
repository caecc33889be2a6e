//! The text of the macOS profile. No test runs it.

use std::fs;

use autogate_policy::{Document, Origin, Places, Policy, Scope};
use autogate_sandbox::{Request, seatbelt};

#[test]
fn the_profile_denies_by_default_and_lists_exceptions_after_what_they_narrow() {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path().canonicalize().unwrap();
    let workspace = root.join("my \"shop\\");
    for folder in [".git/hooks", "private/open"] {
        fs::create_dir_all(workspace.join(folder)).unwrap();
    }
    let settings = r#"{"sandbox": {"filesystem": {"denyRead": ["private"], "allowRead": ["private/open"]},
        "network": {"allowedDomains": ["localhost:5432", "example.com"], "deniedDomains": ["*:5432", "*.example.com"],
        "allowUnixSockets": ["/run/db"]}}}"#;
    let settings = Document::parse(Origin { scope: Scope::User, path: root.join("settings.json") }, settings).unwrap();
    let policy = Policy::new(vec![settings], Places { home: root.clone(), project: workspace.clone() }, |_, _, _| true);
    let request = Request { argv: vec!["git".into()], workspace, state: root.join("state"), ..Request::default() };

    let profile = seatbelt::profile(&request, &policy, 4321).unwrap();
    let profile = profile.replace(&format!(r#"{}/my \"shop\\"#, root.display()), "WORK");
    assert!(profile.starts_with("(version 1)\n(deny default)\n"), "{profile}");
    let in_order = [
        r#"(allow file-read* file-write* (subpath "WORK"))"#,
        r#"(deny file-write-unlink (literal "WORK/.git"))"#,
        r#"(deny file-write* (subpath "WORK/.git/hooks"))"#,
        r#"(deny file-read-data file-read-xattr file-write* (subpath "WORK/private"))"#,
        r#"(allow file-read* file-write* (subpath "WORK/private/open"))"#,
        r#"(deny file-write* (subpath "WORK/.git/commondir"))"#,
        r#"(allow network-outbound (remote ip "localhost:5432"))"#,
        r#"(deny network-outbound (remote ip "localhost:5432"))"#,
        r#"(allow network-outbound (remote ip "localhost:4321"))"#,
        r#"(allow network-outbound (remote unix-socket (subpath "/run/db")))"#,
    ];
    assert!(in_order.map(|rule| profile.find(rule).unwrap_or_else(|| panic!("{rule} in {profile}"))).is_sorted());
    let reachable =
        Vec::from_iter(profile.lines().filter_map(|it| it.strip_prefix("(allow network-outbound (remote ip ")));
    assert_eq!(reachable, [r#""localhost:5432"))"#, r#""localhost:4321"))"#]);
    assert_eq!(profile.matches("(deny network-outbound").count(), 1);
    assert_eq!(profile.matches('(').count(), profile.matches(')').count());
}
