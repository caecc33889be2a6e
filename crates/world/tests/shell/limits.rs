//! Commands of any size end without a crash, and what comes last in them is seen or refused. Nothing here is run.

use autogate_effects::Analysis;

use crate::support::Tree;
use crate::{deletes, is_unreadable};

/// The stack of a process's main thread.
const STACK_BYTES: usize = 8 << 20;

fn analysed(command: String) -> Analysis {
    Tree::new().analyse(&(command + "\nrm victim"))
}

fn each_ends(commands: Vec<String>) {
    for command in commands {
        let name: String = command.chars().take(60).collect();
        let thread = std::thread::Builder::new().name(name.clone()).stack_size(STACK_BYTES);
        let check = || {
            let analysis = analysed(command);
            deletes(&analysis, "victim") || is_unreadable(&analysis)
        };
        assert!(thread.spawn(check).is_ok_and(|thread| thread.join().is_ok_and(|ended| ended)), "{name}");
    }
}

#[test]
fn deep_nesting() {
    let pairs = [
        ("( ", " )"),
        ("{ ", "; }"),
        ("echo $(", ")"),
        ("echo \"$(", ")\""),
        ("cat <(", ")"),
        ("if :; then ", "; fi"),
        ("while x; do ", "; done"),
        ("case a in a) ", ";; esac"),
        ("f() { ", "; }; f"),
        ("${a:-", "}"),
        ("$((", "))"),
        ("{a,", "}"),
        ("! ", ""),
        ("time ", ""),
        ("coproc ", ""),
        ("$[", "]"),
        ("env ", ""),
        ("eval ", ""),
        ("xargs ", ""),
    ];
    for depth in [30, 5000] {
        let nest = |(opener, closer): (&str, &str)| format!("{}ls{}", opener.repeat(depth), closer.repeat(depth));
        each_ends(pairs.map(nest).into());
        each_ends(vec![
            format!("[[ {} ]]", nest(("( ", " )"))),
            format!("find . {}", nest(("\\( ", " \\)"))),
            format!("[ {} ]", nest(("! ", ""))),
            format!("[[ {} ]]", nest(("! ", ""))),
            format!("[[ {} ]]", nest(("a && ", ""))),
            format!("(( {} ))", nest(("- ", ""))),
            format!("(( {} ))", nest(("a = ", ""))),
            format!("(( {} ))", nest(("a + ", ""))),
            format!("(( {} ))", nest(("a ? b : ", ""))),
        ]);
    }
}

#[test]
fn long_chains() {
    each_ends([" && ", " || ", " | ", "; "].map(|link| vec![":"; 20_000].join(link)).into());
}

#[test]
fn growth() {
    let doubled = |start: &str, step: &str, then: &str| format!("{start}; for i in {{1..64}}; do {step}; done; {then}");
    each_ends(vec![
        "echo {1..9999999999} {-9223372036854775808..9223372036854775807..9223372036854775807}".into(),
        format!("echo {}", "{a,b}".repeat(60)),
        format!("echo {}{{1..4000}}", "x".repeat(100_000)),
        format!("echo {}", "{1..4000} ".repeat(1000)),
        doubled("a=x", "a=$a$a", &format!("echo {}", "$a".repeat(1000))),
        doubled("a='x '", "a=$a$a", "echo $a $a $a"),
        doubled("a=(x)", "a=(\"${a[@]}\" \"${a[@]}\")", ":"),
        doubled("set -- x", "set -- \"$@\" \"$@\"", ":"),
        doubled("a=xx", "a=${a//x/$a}", ":"),
        doubled("echo x > f", "cat f f > g; cat g g > f", ":"),
        "for a in {1..999}; do for b in {1..999}; do for c in {1..999}; do :; done; done; done".into(),
        "f() { f | f & }; f".into(),
        "a='eval $a; eval $a'; eval $a".into(),
        "t() { trap t EXIT; }; t".into(),
        (1..40).map(|n| format!("f{n}() {{ f{0}; f{0}; }}\n", n + 1)).collect::<String>() + "f1",
        (0..10_000).map(|n| format!("v{n}=1\n")).collect(),
    ]);
}

#[test]
fn a_long_script_is_followed_to_its_end() {
    let analysis = analysed((0..300).map(|n| format!("echo {n} >> log && touch file{n}\n")).collect());
    assert!(deletes(&analysis, "victim"));
    assert!(!is_unreadable(&analysis));
    assert!(analysis.effects.len() <= 2 * 300 + 1, "{} effects", analysis.effects.len());
}

#[test]
fn a_description_that_cannot_be_read_is_not_skipped() {
    let tree = Tree::new();
    let utf16: String = "[[program]]\n".chars().flat_map(|c| [c, '\0']).collect();
    tree.write("../programs/wipe.toml", &utf16);
    assert!(is_unreadable(&tree.analyse("wipe all")));
    assert!(!is_unreadable(&tree.analyse("ls")));
}

#[test]
fn a_limit_that_is_passed_inside_a_script_or_a_task_is_reported() {
    let slow = "for a in {1..200}; do for b in {1..125}; do :; done; done";
    each_ends(vec![format!("python3 -c 'import subprocess; print(subprocess.getoutput(\"{slow}\"))'")]);

    let tree = Tree::new();
    let chain: String = (0..40).map(|link| format!("t{link}: t{}\n", link + 1)).collect();
    tree.write("Makefile", &(chain + "t40:\n\trm victim\nlocal: elsewhere\n\ttrue\n"));
    assert!(is_unreadable(&tree.analyse("make t0")));
    assert!(deletes(&tree.analyse("make t30"), "victim"));
    assert!(!is_unreadable(&tree.analyse("make local other")));
}
