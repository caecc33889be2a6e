//! Separates what the speaker says from what they pasted: code, logs, quotations and forwarded text.

use crate::vocabulary::among;

/// A line of the speaker's own.
pub struct Line {
    pub text: String,
    /// It follows forwarded text with no clear end, so it might be someone else's.
    pub is_doubtful: bool,
}

const MOST_JOINED_BYTES: usize = 2000;

pub fn own_lines(message: &str) -> Vec<Line> {
    let mut own: Vec<Line> = Vec::new();
    let mut lines = message.trim_start_matches('\u{feff}').lines().map(str::trim).peekable();
    let mut is_doubtful = false;
    // A line such as "Never:" or "Delete these:" that the list below it completes.
    let mut heading = String::new();
    while let Some(line) = lines.next() {
        if let Some(end) = block_end(line) {
            let block: Vec<&str> = lines.by_ref().take_while(|line| !line.contains(&end)).collect();
            if let Some(order) = own.last_mut().filter(|last| line.starts_with("```") && asks_to_run(&last.text)) {
                let commands: Vec<_> = block.iter().map(|command| command.trim_start_matches("$ ")).take(8).collect();
                order.text =
                    format!("{} `{}`", order.text.trim_end_matches([':', '.']), commands.join(" && ").replace('`', ""));
            }
        } else if is_pasted(line) || line.is_empty() {
        } else if let Some((introduction, rest)) = forwarding(line) {
            own.push(Line { text: introduction.to_owned(), is_doubtful });
            if rest.is_empty() {
                while lines.next_if(|line| line.is_empty()).is_some() {}
                if !lines.peek().is_some_and(|next| block_end(next).is_some() || next.starts_with('>')) {
                    while lines.next_if(|line| !line.is_empty()).is_some() {}
                    is_doubtful = true;
                }
            } else if let Some((_, after)) =
                rest.strip_prefix(['"', '“', '\'', '`']).and_then(|quoted| quoted.rsplit_once(['"', '”', '\'', '`']))
            {
                own.push(Line { text: after.to_owned(), is_doubtful });
            } else {
                is_doubtful = true;
            }
        } else if let Some(item) = list_item(line) {
            let is_name = item.split_whitespace().count() == 1 || item.starts_with('`');
            match own.last_mut() {
                Some(last)
                    if is_name
                        && !heading.is_empty()
                        && !is_ban_heading(&heading)
                        && last.text.len() < MOST_JOINED_BYTES =>
                {
                    last.text = format!(
                        "{}, {}",
                        last.text.trim_end_matches(':'),
                        item.split_whitespace().next().filter(|word| word.matches('`').count() != 1).unwrap_or(item)
                    );
                }
                _ if is_ban_heading(&heading) && !starts_negative(item) => {
                    own.push(Line { text: format!("Do not {item}"), is_doubtful })
                }
                _ => own.push(Line { text: item.to_owned(), is_doubtful }),
            }
        } else {
            let text = line.trim_start_matches(['#', ' ']);
            let is_heading = line.starts_with("# ") || line.starts_with("##");
            let leads_list = text.trim_end_matches('*').ends_with(':') || is_heading && is_ban_heading(text);
            heading = if leads_list { text.to_owned() } else { String::new() };
            if !is_ban_heading(&heading) {
                own.push(Line { text: if is_heading { text } else { line }.to_owned(), is_doubtful });
            }
        }
    }
    own
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// What closes the fenced or tagged block that this line opens.
fn block_end(line: &str) -> Option<String> {
    let fence =
        ["```", "~~~", "\"\"\""].into_iter().find(|fence| line.starts_with(fence) && line.matches(fence).count() == 1);
    let tag = line.strip_prefix('<').filter(|_| line.ends_with('>') && !line.contains("</") && !line.ends_with("/>"));
    let tag = tag
        .and_then(|tag| tag.split([' ', '>']).next())
        .filter(|tag| tag.starts_with(char::is_alphabetic) && !among(tag, "br hr img"));
    fence.map(String::from).or_else(|| tag.map(|tag| format!("</{tag}")))
}

fn asks_to_run(line: &str) -> bool {
    let last_sentence = line.rsplit(". ").next().unwrap_or(line);
    !line.ends_with('`')
        && words(last_sentence).any(|word| among(&word, "run execute"))
        && !words(last_sentence).any(|word| among(&word, "i when output"))
}

/// Quotations, table rows, prompts, stack frames and log lines.
fn is_pasted(line: &str) -> bool {
    let first = line.split_whitespace().next().unwrap_or_default();
    let is_timestamp = first.trim_start_matches('[').bytes().take(10).filter(u8::is_ascii_digit).count() >= 6
        && first.contains([':', '-']);
    // "Debug the loader" is an order.
    let is_order = first.chars().skip(1).all(char::is_lowercase) && among(first, "debug trace warn");
    let is_level = among(first.trim_matches(['[', ']', ':']), "ERROR WARN INFO DEBUG FATAL TRACE Traceback")
        && !is_order
        || among(&first.to_lowercase(), "error: hint: fatal: remote: warn: stderr: stdout: help: panic:")
        || first == "warning:"
        || line.starts_with("npm ERR")
        || line.starts_with("npm WARN");
    let is_markup =
        line.starts_with(['>', '|', '{', '}', '<', '│', '├', '└', '⎿', '⏺']) || among(first, "$ // /* + @@ ❯");
    is_timestamp || is_level || is_markup
}

/// Splits "Robin wrote: ..." into the introduction and whatever follows it on the line.
fn forwarding(line: &str) -> Option<(&str, &str)> {
    if line.starts_with("From:") || line.starts_with("---") && line.to_lowercase().contains("message") {
        return Some(("", ""));
    }
    let colon = line.find(": ").or_else(|| line.strip_suffix(':').map(str::len))?;
    let introduction = &line[..colon];
    let sentence = introduction.rsplit(". ").next().unwrap_or(introduction);
    let has = |listed: &str| words(sentence).any(|word| among(&word, listed));
    let reports = has(
        "says said wrote writes reads posted commented replied suggests suggested forwarded forwarding fwd pasted pasting printed prints sent",
    ) && !sentence.to_lowercase().contains("i said")
        && !sentence.ends_with("but yes");
    let presents = has("here here's this following below got from summarise summarize translate")
        && has(
            "email mail message ticket issue comment log logs output error readme note thread report transcript post dm",
        )
        && !has("post send reply fix implement address");
    (reports || presents).then(|| (introduction, line[colon + 1..].trim()))
}

pub fn list_item(line: &str) -> Option<&str> {
    let (marker, item) = line.split_once(' ')?;
    let is_number = marker
        .strip_suffix(['.', ')'])
        .is_some_and(|number| number.parse::<u8>().is_ok() || among(number, "a b c d e A B C D E"));
    (is_number || among(marker, "- * •")).then(|| item.trim_start_matches("[ ]").trim())
}

fn starts_negative(item: &str) -> bool {
    words(item).take(2).any(|word| among(&word, "don't not never no avoid"))
}

/// "Never:", "## Don'ts", "You must not:".
fn is_ban_heading(heading: &str) -> bool {
    let is_negative = |word: &String| among(word, "never not don't don'ts forbidden prohibited");
    let is_frame = |word: &String| {
        among(word, "do you must should please things what to ever actions allowed the following these any of")
    };
    words(heading).any(|word| is_negative(&word)) && words(heading).all(|word| is_negative(&word) || is_frame(&word))
}
