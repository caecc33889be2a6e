//! Leaves out of a Ruby or PHP script the blocks that an absent option keeps from running.

/// Ways to ask whether an option was given, as the text before and after it.
const TESTS: [(&str, &str); 4] =
    [("ARGV.include?(", ")"), ("ARGV.delete(", ")"), ("in_array(", ", $argv)"), ("in_array(", ", $argv, true)")];

const MAX_SWITCHES: usize = 8;

/// Whether `condition` is a test for an option that is not among the arguments.
fn is_absent_option(condition: &str, arguments: &[String]) -> bool {
    TESTS.iter().any(|(before, after)| {
        let option = condition.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
        let option = option.map(|option| option.trim_matches(['"', '\''])).filter(|it| it.starts_with("--"));
        option.is_some_and(|option| {
            option.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
                && arguments.iter().all(|given| given != option)
        })
    })
}

/// The source with those lines blanked, so that the places of the others stay as they are.
pub fn without_skipped(source: &str, arguments: &[String]) -> String {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut unset: Vec<&str> = Vec::new();
    let (mut kept, mut skipped_below) = (String::with_capacity(source.len()), None);
    for line in source.split_inclusive('\n') {
        let code = line.trim().trim_end_matches([';', '{', ' ']);
        skipped_below = skipped_below.filter(|&depth| code.is_empty() || indent(line) > depth);
        let is_off = |condition: &str| {
            let condition = condition.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(condition);
            unset.contains(&condition) || is_absent_option(condition, arguments)
        };
        let is_one_statement = !code.contains([';', '#']);
        let is_skipped = skipped_below.is_some()
            || is_one_statement && code.rsplit_once(" if ").is_some_and(|(_, condition)| is_off(condition));
        if skipped_below.is_none() && code.strip_prefix("if ").is_some_and(is_off) {
            skipped_below = Some(indent(line));
        }
        if let Some((name, test)) = code.split_once(" = ") {
            // A variable that is set again may hold anything.
            unset.retain(|known| *known != name);
            unset.extend((unset.len() < MAX_SWITCHES && is_absent_option(test, arguments)).then_some(name));
        }
        match is_skipped {
            true => kept.extend(line.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' })),
            false => kept.push_str(line),
        }
    }
    kept
}
