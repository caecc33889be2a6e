//! Cuts a line into sentences, keeping quotations whole.

/// Longer quotations are taken for a stray quotation mark.
const LONGEST_QUOTATION: usize = 1000;

pub fn sentences(line: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let (mut start, mut quoted_until) = (0, 0);
    for (at, character) in line.char_indices() {
        let after = at + character.len_utf8();
        if at < quoted_until {
            continue;
        }
        let rest = &line[after..];
        if let Some(length) = quotation_length(character, &line[..at], rest) {
            quoted_until = after + length;
        } else if ends_sentence(character, &line[start..at], rest) {
            sentences.push(line[start..after].trim());
            start = after;
        }
    }
    sentences.push(line[start..].trim());
    sentences.retain(|sentence| sentence.contains(|c: char| !c.is_ascii_punctuation()));
    sentences
}

fn quotation_length(opening: char, before: &str, rest: &str) -> Option<usize> {
    let closing = match opening {
        '`' | '"' => opening,
        '“' => '”',
        '\'' if before.is_empty() || before.ends_with(' ') => '\'',
        _ => return None,
    };
    let near = &rest[..rest.floor_char_boundary(LONGEST_QUOTATION)];
    let mut ends = near.match_indices(closing).map(|(at, mark)| at + mark.len());
    ends.find(|&end| closing != '\'' || !near[end..].starts_with(char::is_alphabetic))
}

fn ends_sentence(character: char, before: &str, rest: &str) -> bool {
    let is_spaced = rest.is_empty() || rest.starts_with(' ') || rest.starts_with("** ");
    match character {
        '。' | '！' | '？' | '—' => true,
        '.' => is_spaced && ![" ", "e.g", "i.e", " vs"].iter().any(|short| before.ends_with(short)),
        '!' | '?' | ';' => is_spaced,
        ':' => {
            before.ends_with(" yes") || [" why ", " what ", " how ", " which "].iter().any(|it| rest.starts_with(it))
        }
        '-' | '–' => is_spaced && before.ends_with(' '),
        _ => false,
    }
}
