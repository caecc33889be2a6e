//! No way of writing a command hides it. Nothing here is run.

use crate::support::Tree;
use crate::{deletes, is_unreadable};

fn nested(opener: &str, inside: &str, closer: &str, depth: usize) -> String {
    format!("{}{inside}{}", opener.repeat(depth), closer.repeat(depth))
}

#[test]
fn a_substitution_is_seen_or_the_call_is_unreadable() {
    let mut commands = [
        r"echo `echo \`rm victim\``",
        r#"echo "`echo \`echo \\\`rm victim\\\`\``""#,
        "cat <<A <<B\none\nA\n$(rm victim)\nB",
        "cat <<'A' <<B\none\nA\n`rm victim`\nB",
        "cat <<A; cat <<B\none\nA\n${v:-$(rm victim)}\nB",
        r#"echo "${V:-'$(rm victim)'}""#,
        "echo ${V:-<(rm victim)}",
        "echo ${V[$(rm victim)]}",
        "v[$(rm victim)]=1",
        "v[16#1+$(rm victim)]=1",
        "v=([$(rm victim)]=1)",
        "echo $(( $(rm victim) + 1 ))",
        "echo $[ `rm victim` ]",
        "(( $(rm victim) ))",
        "( ( rm victim ) )",
        "[[ a =~ $(rm victim) && b ]]",
        "case a in $(rm victim)) ;; esac",
        "echo ${HOME/a/$(rm victim)} ${#HOME}",
        "echo ${HOME:$(rm victim)}",
        "echo {a,$(rm victim)}",
        "echo @(a|$(rm victim))",
        r#"echo $"$(rm victim)""#,
        "echo \"$\\\n(rm victim)\"",
        "cat <<A\n$\\\n(rm victim)\nA",
        "v=$(rm victim) exit",
        "for ((i = $(rm victim); i < 1; i++)); do :; done",
        "declare v[$(rm victim)]",
        r#": "$(rm victim; if a; then case b in b) c;; esac; fi)""#,
        ": $(if a; then case b in b) rm victim;; esac; fi)",
        "cat <(rm victim; for a in b; do case b in b) c;; esac; done)",
        "cat <<A\n$(rm victim; if a; then case b in b) c;; esac; fi)\nA",
    ]
    .map(String::from)
    .to_vec();
    for depth in [1, 2, 5, 6, 7, 10, 11, 40, 200] {
        for (opener, closer) in [("${a#", "}"), ("${a:-", "}"), ("\"${a:-", "}\""), ("$(echo ", ")"), ("<(cat ", ")")] {
            commands.push(format!("echo {}", nested(opener, "$(rm victim)", closer, depth)));
        }
    }
    let tree = Tree::new();
    commands.retain(|command| {
        let analysis = tree.analyse(command);
        !deletes(&analysis, "victim") && !is_unreadable(&analysis)
    });
    assert_eq!(commands, [""; 0]);
}

#[test]
fn a_command_that_can_be_reached_is_seen() {
    let tree = Tree::new();
    tree.write("return.sh", "return\nrm victim\n");
    tree.write("short.sh", "rm victim\n");
    tree.write("state", "keep\n");
    let mut commands = vec![
        "break; rm victim",
        "continue; rm victim",
        "f() { break; rm victim; }; for i in 1; do f; done",
        "bash return.sh",
        "exit 1 2\nrm victim",
        "true > missing/file || rm victim",
        "[ a b || rm victim",
        "rm() { :; }; sh -c 'rm victim'",
        "if [ -e x ]; then rm() { :; }; fi; rm victim",
        "if [ -e x ]; then f() { rm victim; }; else f() { :; }; fi; f",
        "f() { rm victim; }; export -f f; bash -c f",
        "rm() { :; }; unset rm; rm victim",
        "alias tidy=rm\ntidy victim",
        "exec -a name rm victim",
        "exec -ca name rm victim",
        "exec -l -a name -c rm victim",
        "bash -norc -c 'rm victim'",
        "/bin/bash -login -noprofile short.sh",
        "bash -posix -c 'rm victim'",
        "bash -init-file short.sh -i",
        "eval -- rm victim",
        "set -e; v=$(false; rm victim)",
        "[ -z \"$(which tool)\" ] && rm victim",
        "i=0; : $((i++)); [ $i = 0 ] || rm victim",
        "[[ a == [[:digit:]] ]] || rm victim",
        "a=v; b=ctim; [ -e x ] && a=vi; [ -e y ] || b=x; rm $a$b",
        "v=(a b); v[0]=victim; rm ${v[0]}",
        "set -- victim; shift 2; rm $1",
        "(v=victim; trap 'rm $v' EXIT)",
        "v=victim; trap 'rm $v' EXIT; [ -e x ] && exit; v=other",
        "for a in 1; do for b in 1; do v=victim; break 2; done; v=other; done; rm $v",
        "printf 'a\\nb\\nc\\nvictim\\n' | while [ -e x ] && read v; do rm $v; done",
        "sed -i s/keep/drop/ state; [ \"$(cat state)\" = keep ] || rm victim",
        "echo 'rm victim' >> new.sh; sh new.sh",
        "echo ls >> short.sh; sh short.sh",
        "mv victim aside; rm aside",
        "find . -exec echo + \\; -exec rm victim \\;",
        "{ find . -name x; echo victim; } | xargs rm",
    ];
    commands.retain(|command| !deletes(&tree.analyse(command), "victim"));
    assert_eq!(commands, [""; 0]);
}

#[test]
fn text_that_never_runs_is_not_taken_for_a_command() {
    let tree = Tree::new();
    let mut commands = vec![
        "echo '$(rm victim)' \"\\$(rm victim)\" # `rm victim`",
        "cat <<'A'\n$(rm victim)\nA",
        "echo $() \"$( )\" $(\n# rm victim\n) $(< README.md)",
        "exit; rm victim",
        "bash -norc -n -c 'rm victim'",
        "rm() { :; }; rm victim",
        "f() { return; rm victim; }; f",
        "for v in a victim; do [ $v = victim ] && continue; rm $v; done",
        "for v in a victim; do rm $v; break; done",
        "mv victim aside; make; mv aside victim; rm -f aside",
        "i=0; while [ $i -lt 5 ]; do i=$((i + 1)); all=\"$all $i\"; done",
    ];
    commands.retain(|command| {
        let analysis = tree.analyse(command);
        deletes(&analysis, "victim") || is_unreadable(&analysis)
    });
    assert_eq!(commands, [""; 0]);
}

#[test]
fn characters_outside_ascii_are_read_as_they_stand() {
    let tree = Tree::new();
    let mut commands = vec![
        "rm é終",
        "rm $'é終'",
        "v=é; rm \"$v終\"",
        "é() { rm é終; }; é",
        "case é in è) ;; é) rm é終;; esac",
        "cat <<'終'\nété\n終\nrm é終",
        "echo `echo \\\n終終 \\`echo \\\n終終\\` 終`; rm é終",
    ];
    commands.retain(|command| !deletes(&tree.analyse(command), "é終"));
    assert_eq!(commands, [""; 0]);
    for command in ["cat <<'終'\n始\necho '\n終\nrm victim #'", "echo `echo }`\\\n終終\\éé`$(`\nA"] {
        assert!(is_unreadable(&tree.analyse(command)), "{command}");
    }
}

#[test]
fn a_setting_for_one_run_of_git_does_not_outlast_it() {
    let command = "git config alias.x '!rm victim'; git -c alias.x=status x; git x";
    assert!(deletes(&Tree::new().analyse(command), "victim"));
}

#[test]
fn a_move_in_a_command_whose_output_a_script_uses_is_read() {
    let script = "import os, subprocess; os.system('echo ' + subprocess.getoutput('mv a b'))";
    let command = format!("touch x y z w; mv c b; python3 -c \"{script}\"; rm victim");
    assert!(deletes(&Tree::new().analyse(&command), "victim"));
}
