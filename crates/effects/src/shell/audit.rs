//! A clean parse can hide a command, so every opener of a substitution must be accounted for.

use std::ops::Range;

const MAX_BRACKETS: usize = 256;
/// The parser's cost grows faster than the depth of `${...}`.
const MAX_EXPANSIONS: usize = 16;
/// How many words such as `time` may stand in a row.
const MAX_PREFIXES: usize = 16;

/// Refuses what the parser would misread, overflow its stack on or take minutes over. Quoted brackets count too.
pub fn before_parsing(source: &str) -> Result<(), String> {
    let bytes = source.as_bytes();
    if (source.contains("time") || source.contains("coproc")) && has_long_run_of_prefixes(source) {
        return Err("its keywords nest too deep".into());
    }
    // Each open bracket, and how many `${` and `$[` are open up to it.
    let mut open: Vec<(u8, usize)> = Vec::new();
    for (at, &byte) in bytes.iter().enumerate() {
        let is_expansion = || byte != b'(' && bytes[..at].ends_with(b"$");
        match byte {
            b'(' | b'{' | b'[' if byte != b'[' || is_expansion() => {
                let expansions = open.last().map_or(0, |(_, outer)| *outer) + usize::from(is_expansion());
                open.push((byte, expansions));
                if open.len() > MAX_BRACKETS || expansions > MAX_EXPANSIONS {
                    return Err("its brackets nest too deep".into());
                }
            }
            b')' | b'}' => drop(open.pop()),
            b']' => drop(open.pop_if(|(opener, _)| *opener == b'[')),
            b'$' if source[at + 1..].starts_with("\\\n")
                && source[at + 1..].trim_start_matches("\\\n").starts_with(['(', '{']) =>
            {
                return Err("it splits the start of an expansion over two lines".into());
            }
            _ => {}
        }
    }
    Ok(())
}

fn has_long_run_of_prefixes(source: &str) -> bool {
    let mut run = 0;
    source.split_ascii_whitespace().filter(|word| !matches!(*word, "!" | "-p" | "\\")).any(|word| {
        run = if matches!(word, "time" | "coproc") { run + 1 } else { 0 };
        run > MAX_PREFIXES
    })
}

/// Checks that each `$(`, backtick, `<(` and `>(` is in text that lowering scanned, or in a comment.
pub fn check(source: &str, mut seen: Vec<Range<usize>>) -> Result<(), String> {
    if memchr::memchr2(b'(', b'`', source.as_bytes()).is_none() {
        return Ok(());
    }
    seen.sort_unstable_by_key(|range| range.start);
    seen.push(source.len()..source.len());
    let mut checked = 0;
    for range in seen {
        let unscanned = source.get(checked..range.start).unwrap_or_default();
        for line in unscanned.lines() {
            // `#` starts a comment only at the start of a word.
            let mut marks = line.match_indices('#').map(|(at, _)| &line[..at]);
            let code = marks
                .find(|before| before.is_empty() || before.ends_with([' ', '\t', ';', '&', '|', '(', ')']))
                .unwrap_or(line);
            if code.contains('`') || ["$(", "<(", ">("].iter().any(|opener| code.contains(opener)) {
                return Err("it holds a substitution that the parser did not find".into());
            }
        }
        checked = checked.max(range.end);
    }
    Ok(())
}
