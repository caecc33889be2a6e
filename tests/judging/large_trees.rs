//! Trees so large that they are compared with git's index in one sweep.

use autogate::{Decision, Step};

use crate::support::run;
use crate::{Bench, is, is_allowed};

const REMOVALS: [&str; 3] = ["rm -rf src", "find . -name '*.py' -delete", "find src -type f -exec rm {} +"];

fn large() -> Bench {
    let bench = Bench::new();
    let script = "for d in $(seq 10); do mkdir -p src/m$d; for f in $(seq 40); do echo $f > src/m$d/f$f.py; done; done
        git add .; git commit -qm More";
    run(bench.home.command("sh").args(["-ec", script]), "").succeeded();
    bench
}

#[test]
fn the_users_one_file_is_found_wherever_it_lies() {
    let bench = large();
    bench.expect(&REMOVALS, is_allowed);
    for name in (1..=10).flat_map(|folder| ["f7.py", "new.py"].map(|file| format!("src/m{folder}/{file}"))) {
        bench.home.write(&format!("project/{name}"), "mine\n");
        bench.expect(&REMOVALS, |it| is(Decision::Deny, Step::Hazard)(it) && it.reason.ends_with(&name));
        run(bench.home.command("git").args(["add", "."]), "").succeeded();
    }
}

#[test]
fn a_snapshot_is_taken_only_beside_an_only_copy_and_holds_everything() {
    let mut bench = large();
    bench.options.dry = false;
    bench.expect(&REMOVALS, |it| is_allowed(it) && it.snapshot.is_none());
    bench.home.write("project/src/m5/build/made.py", "output\n");
    for removal in REMOVALS {
        let id = bench.judge(removal).snapshot.expect("a snapshot");
        std::fs::remove_dir_all(bench.home.path("project/src")).unwrap();
        bench.home.autogate(&["undo", "--yes", &id]).succeeded();
        assert_eq!(bench.home.read("project/src/m5/build/made.py"), "output\n");
        (1..=10).for_each(|folder| assert_eq!(bench.home.read(&format!("project/src/m{folder}/f40.py")), "40\n"));
    }
}

#[test]
fn a_deny_rule_holds_for_a_file_anywhere_in_a_large_removal() {
    let bench = large();
    for folder in 1..=10 {
        bench.set_rule("deny", &format!("Edit(src/m{folder}/f7.py)"));
        bench.expect(&REMOVALS, is(Decision::Deny, Step::DenyRule));
    }
}

#[test]
fn a_search_that_could_match_gits_objects_is_tried_on_all_of_them() {
    let bench = large();
    let listing =
        run(bench.home.command("git").args(["rev-list", "--objects", "--no-object-names", "HEAD"]), "").succeeded();
    let removals = Vec::from_iter(listing.stdout.lines().map(|id| format!("find . -name '{}*' -delete", &id[2..12])));
    bench.expect(&removals, is(Decision::Deny, Step::Hazard));
}
