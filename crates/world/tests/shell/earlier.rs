//! A step may hit something else if an earlier one has run, failed or been skipped.

use std::os::unix::fs::symlink;

use autogate_effects::{Kind, Target};

use crate::deletes;
use crate::support::Tree;

fn tree() -> Tree {
    let tree = Tree::new();
    for name in ["victim", "a.log", "d/a.txt", "d/f/victim", "e/b.txt"] {
        tree.write(name, "text\n");
    }
    tree.write("old.sh", "rm victim\n");
    symlink("d/f", tree.project.join("link")).expect("a writable tree");
    tree
}

#[test]
fn a_write_is_seen_wherever_earlier_steps_may_send_it() {
    let tree = tree();
    let mut cases = vec![
        ("rm a.log; truncate -s 1 ?.log", "?.log"),
        ("ls | xargs rm -f; truncate -s 1 ?.log", "?.log"),
        ("ls | xargs -I{} mv {} new; truncate -s 1 *.log", "*.log"),
        ("find d -maxdepth 1 -type f -delete; cp -r d/* new", "new"),
        ("git mv link d/a.txt; truncate -s 1 d/a.txt", "d/a.txt"),
        ("for i in 1 2 3; do git mv link victim; done; truncate -s 1 victim", "victim"),
        ("echo text > d/b.txt; cp -a d/. e", "e/b.txt"),
        ("ln -s d/a.txt new; truncate -s 1 $(ls)", "d/a.txt"),
        ("ls | xargs rm -f; cp -a d/. link", "link"),
        ("rm -f $(ls); cp -r e link", "link"),
        ("rm -rf d/f; mv a.log link", "link"),
        ("make && ln -sfn e link; cp a.log link", "d/f/a.log"),
        ("cp -r link new; touch new/made", "d/f/made"),
        ("{ :; cp -t e d/*\n} > d/c.log", "e/c.log"),
        ("touch 'e/my notes'; find e -type f | xargs -n1 cp a.log", "notes"),
        ("make && mkdir new; cd new; truncate -s 1 victim", "victim"),
        ("make && set -e; cd missing; truncate -s 1 victim", "victim"),
        ("if make; then set -e; fi; cd missing; truncate -s 1 victim", "victim"),
        ("ln -sfn d/new link; echo text > link", "d/new"),
        ("make && ln -sf a.log victim; echo text >> victim; ln -sfn e link; touch link/victim", "d/f/victim"),
    ];
    cases.retain(|(command, name)| {
        let path = tree.project.join(name);
        let effects = tree.analyse(command).effects;
        let last = effects.iter().filter(|effect| effect.span.start > command.rfind(';').unwrap_or(0));
        !last.into_iter().any(|it| matches!(&it.kind, Kind::Write { target, .. } if target.path() == Some(&path)))
    });
    assert_eq!(cases, []);
}

#[test]
fn a_substitution_that_bash_may_garble_is_unknown() {
    let is_unknown = |body: &str| {
        let effects = tree().analyse(&format!("echo \"$({body})\"")).effects;
        effects.iter().any(|effect| matches!(effect.kind, Kind::Unknown(_)))
    };
    assert!(is_unknown("cat <<END\ntext\nEND\necho a; echo b"));
    assert!(!is_unknown("cat <<END\none; two\nEND\n"));
}

#[test]
fn listed_names_are_unknown_in_another_folder() {
    for search in ["find d -type f", "grep -rl text d"] {
        let effects = tree().analyse(&format!("{search} | while read -r f; do cd e; rm \"$f\"; done")).effects;
        assert!(
            effects.iter().any(|it| matches!(it.kind, Kind::Delete { target: Target::Unknown(_), .. })),
            "{search}"
        );
    }
}

#[test]
fn a_list_may_not_have_been_replaced() {
    for command in [
        "make && echo a.log > old.sh; rm $(cat old.sh)",
        "make || ls > old.sh; sort -r old.sh | head -1 | xargs rm -f",
        "make || ls > old.sh; rm -f $(head -1 old.sh)",
    ] {
        let effects = tree().analyse(command).effects;
        let is_unknown = |kind: &Kind| matches!(kind, Kind::Delete { target: Target::Unknown(_), .. });
        assert!(effects.iter().any(|effect| is_unknown(&effect.kind)), "{command}");
    }
}

#[test]
fn a_script_may_not_have_been_written() {
    let tree = tree();
    let mut commands = vec![
        "make && echo ls > old.sh; sh old.sh",
        "if make; then echo ls > old.sh; fi; ./old.sh",
        "echo 'rm victim' > new.sh; make || echo ls > new.sh; sh new.sh",
        "v=victim; make && echo v=other > new.sh; . ./new.sh; rm $v",
    ];
    commands.retain(|command| !deletes(&tree.analyse(command), "victim"));
    assert_eq!(commands, [""; 0]);
}

#[test]
fn a_line_may_come_from_any_folder_that_was_searched() {
    let tree = tree();
    let effects = tree.analyse("find d e -type f | while read -r f; do : > \"$f\"; done").effects;
    let roots = effects.iter().filter_map(|effect| match &effect.kind {
        Kind::Write { target: Target::Selected(selection), .. } => selection.root.file_name(),
        _ => None,
    });
    assert_eq!(Vec::from_iter(std::collections::BTreeSet::from_iter(roots)), ["d", "e"]);
}

#[test]
fn ordinary_sequences_gain_no_doubt() {
    let tree = tree();
    let mut commands = vec![
        "mkdir x && cp a* x",
        "if [[ ! -d x ]]; then mkdir x; fi; cd x; rm -f v*",
        "[ -d x ] || mkdir x; cd x; rm -f v*",
        "rm -rf e/*; cp a* e && rm -rf e/*",
        "rm a.log; mv [av]* e",
        "echo ls > old.sh; sh old.sh",
        "mkdir x && echo ls > old.sh && sh old.sh",
        "cd d && echo ls > ../old.sh; sh ../old.sh",
        "v=victim; echo v=other > new.sh; . ./new.sh; rm $v",
        "find . -name '*.pyc' -delete; cd e; rm -f victim.o v*",
    ];
    commands.retain(|command| {
        let analysis = tree.analyse(command);
        deletes(&analysis, "victim") || analysis.effects.iter().any(|effect| matches!(effect.kind, Kind::Unknown(_)))
    });
    assert_eq!(commands, [""; 0]);
}
