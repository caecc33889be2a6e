//! Cuts a clause into normalised words and names.

use super::lexicon::{self, Class, Role};

/// A word, a name or a comma or question mark.
#[derive(Debug, Clone)]
pub struct Token {
    /// In lower case, with contractions spelt out.
    pub text: String,
    pub stem: String,
    pub class: Option<Class>,
    /// Written as an identifier: quoted, or with a digit or the punctuation of a path, host or flag.
    pub is_name: bool,
    /// Which quotation of the clause holds it, counted from 1.
    pub quotation: Option<usize>,
}

impl Token {
    pub fn role(&self) -> Option<Role> {
        self.class.map(|class| class.role)
    }

    /// Whether it belongs to the lexicon's class of this name.
    pub fn is(&self, class: &str) -> bool {
        self.class.is_some_and(|own| own.name == class)
    }

    /// Whether it belongs to one of these space-separated classes.
    pub fn is_any(&self, classes: &str) -> bool {
        classes.split_ascii_whitespace().any(|class| self.is(class))
    }
}

/// Removes the commonest English endings, so that "deleting", "deleted" and "deletes" meet.
pub fn stem(word: &str) -> String {
    if !word.is_ascii() {
        return word.to_owned();
    }
    let cut = |suffix: &str| word.strip_suffix(suffix).filter(|rest| rest.len() >= 3);
    if let Some(rest) = cut("ies").or_else(|| cut("ied")) {
        return format!("{rest}y");
    }
    let plural = || cut("s").filter(|rest| !rest.ends_with(['s', 'u', 'i']));
    let mut rest = cut("ing").or_else(|| cut("ed")).or_else(plural).unwrap_or(word);
    if let [.., before, last] = rest.as_bytes()
        && rest.len() > 3
        && (*last == b'e' || before == last)
    {
        rest = &rest[..rest.len() - 1];
    }
    rest.to_owned()
}

pub fn tokens(clause: &str) -> Vec<Token> {
    let clause =
        clause.to_lowercase().replace(['’', '‘'], "'").replace(['“', '”'], "\"").replace("no matter what", "ever");
    let mut tokens = Vec::new();
    let mut quotations = 0;
    let mut open = None;
    for raw in clause.split_whitespace() {
        let bare = raw.trim_start_matches(['(', '[']);
        if open.is_none()
            && let Some(mark) = bare.chars().next().filter(|first| matches!(first, '`' | '"' | '\''))
        {
            quotations += 1;
            open = Some(mark);
        }
        let quotation = open.map(|_| quotations);
        let unpunctuated = bare.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']']);
        open = open.filter(|&mark| !unpunctuated.trim_end_matches("'s").ends_with(mark));
        push_word(&mut tokens, trim_marks(unpunctuated), quotation);
        if let Some(mark) = bare[unpunctuated.len()..].matches([',', '?']).next_back().filter(|_| open.is_none()) {
            tokens.push(word(mark, None));
        }
    }
    // "Ur" is also "you're".
    if let [first, second, ..] = &tokens[..]
        && clause.starts_with("ur ")
        && first.text == "your"
        && (second.is_any("only not allowed") || second.text.ends_with("ing"))
    {
        tokens.splice(..1, ["you", "are"].map(|part| word(part, None)));
    }
    tokens
}

/// Removes quotation marks and emphasis, but not the star of a glob.
fn trim_marks(text: &str) -> &str {
    let text = text.trim_matches(['`', '"', '\'']).trim_end_matches(['.', ',', '!', '?']).trim_start_matches('@');
    let plain = text.trim_matches('*');
    let is_emphasis = plain.chars().all(|c| c.is_alphabetic() || c == '\'')
        && (text.contains("**") || text.starts_with('*') == text.ends_with('*'));
    if is_emphasis { plain } else { text }
}

fn push_word(tokens: &mut Vec<Token>, text: &str, quotation: Option<usize>) {
    if !text.contains(char::is_alphanumeric) && text != "&" {
        return;
    }
    if text == "em" && tokens.last().is_some_and(|last| last.role() == Some(Role::Verb)) {
        tokens.push(word("them", quotation));
    } else if let Some(long) = spelt_out(text) {
        tokens.extend(long.split(' ').map(|part| word(part, quotation)));
    } else if let Some(verb) = text.strip_suffix("n't") {
        tokens.extend([verb, "not"].map(|part| word(part, quotation)));
    } else if let Some((subject, short)) = text.rsplit_once('\'').filter(|(subject, _)| !subject.contains('\'')) {
        push_word(tokens, trim_marks(subject), quotation);
        let long = match short {
            "ll" => "will",
            "d" => "would",
            "ve" => "have",
            "m" => "am",
            "re" => "are",
            "s" if matches!(subject, "it" | "that" | "there" | "what" | "here" | "he" | "she" | "who") => "is",
            _ => "'s",
        };
        tokens.push(word(long, quotation));
    } else {
        tokens.push(word(text, quotation));
    }
}

fn spelt_out(text: &str) -> Option<&'static str> {
    Some(match text {
        "dont" | "don;t" | "do'nt" | "dnt" | "donot" => "do not",
        "can't" | "cant" | "cannot" => "can not",
        "won't" | "wont" => "will not",
        "doesnt" => "does not",
        "didnt" => "did not",
        "isnt" => "is not",
        "arent" => "are not",
        "wasnt" => "was not",
        "havent" => "have not",
        "nto" => "not",
        "nvm" => "never mind",
        "rn" | "atm" => "right now",
        "youre" => "you are",
        "shouldnt" => "should not",
        "mustnt" => "must not",
        "let's" | "lets" => "let us",
        "im" => "i am",
        "ive" => "i have",
        "ill" => "i will",
        "u" => "you",
        "ur" => "your",
        "&" => "and",
        "w/o" => "without",
        "pls" | "plz" => "please",
        "til" | "till" | "untill" => "until",
        _ => return None,
    })
}

fn word(text: &str, quotation: Option<usize>) -> Token {
    let stem = stem(text);
    let class = lexicon::look_up(text, &stem);
    let is_written_as_name = text.contains(|c: char| c.is_ascii_digit() || "/\\._*#$~=:@-".contains(c));
    Token {
        text: text.to_owned(),
        stem,
        class,
        is_name: quotation.is_some() || is_written_as_name && class.is_none(),
        quotation,
    }
}
