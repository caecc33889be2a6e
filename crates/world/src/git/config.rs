//! Git's settings files. Conditional includes are not followed.

use std::path::Path;

use autogate_effects::World;

const MAX_DEPTH: usize = 3;
const MAX_INCLUDES: usize = 8;

/// The settings of a file, with those of each file that it includes in their place.
pub fn read(world: &dyn World, file: &Path, depth: usize) -> Vec<(String, String)> {
    let (mut settings, mut includes) = (Vec::new(), 0);
    for (key, value) in parse(&world.text(file).unwrap_or_default()) {
        if key == "include.path" && depth < MAX_DEPTH && includes < MAX_INCLUDES {
            includes += 1;
            let included = value.strip_prefix("~/").map_or(file.with_file_name(&value), |it| world.home().join(it));
            settings.extend(read(world, &included, depth + 1));
        }
        settings.push((key, value));
    }
    settings
}

/// Each setting as `section.subsection.key`, with section and key in lower case.
fn parse(text: &str) -> Vec<(String, String)> {
    let (mut section, mut settings) = (String::new(), Vec::new());
    for line in text.replace("\\\n", "").lines() {
        let mut line = line.trim();
        if let Some((header, rest)) = line.strip_prefix('[').and_then(|inner| inner.split_once(']')) {
            section = match header.split_once(' ') {
                Some((name, subsection)) => format!("{}.{}", name.to_lowercase(), subsection.trim().trim_matches('"')),
                None => header.to_lowercase(),
            };
            line = rest.trim();
        }
        if line.starts_with(|c: char| c.is_ascii_alphabetic()) {
            let (key, value) = line.split_once('=').unwrap_or((line, "true"));
            settings.push((format!("{section}.{}", key.trim().to_lowercase()), unquote(value)));
        }
    }
    settings
}

fn unquote(value: &str) -> String {
    let (mut plain, mut quoted, mut chars) = (String::new(), false, value.chars());
    while let Some(c) = chars.next() {
        match c {
            '"' => quoted = !quoted,
            '#' | ';' if !quoted => break,
            '\\' => plain.extend(chars.next().map(|escaped| if escaped == 'n' { '\n' } else { escaped })),
            _ => plain.push(c),
        }
    }
    plain.trim().into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_sections_quotes_and_comments() {
        let text = "[Remote \"Up\"]\r\n\tURL = https://a/b # why\n[alias] x = \"!f() { a; }; f\"\n";
        let expected = [("remote.Up.url", "https://a/b"), ("alias.x", "!f() { a; }; f")];
        assert_eq!(super::parse(text), expected.map(|(key, value)| (key.to_string(), value.to_string())));
    }
}
