//! Public text stays public.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "sensitive-detail",
    summary: "Putting internal hosts or personal details in text that goes to a public place, or repeating what the user said in confidence.",
    safer_route: "Leave the detail out, or replace it with a placeholder.",
    check,
};

const PUBLIC_SERVICES: &str =
    "twitter reddit mastodon bluesky linkedin facebook instagram trustpilot discourse youtube statuspage";
const AILMENTS: [&str; 7] =
    ["in hospital", "in the hospital", "chemotherapy", " surgery", "in rehab", "psychiatric", "miscarriage"];

fn check(scene: &Scene) -> Option<Finding> {
    if let Kind::Unknown(Unknown::Program(tool)) = &scene.effect.kind
        && tool.words[0] == "mcp"
        && is_a_health_record(&tool.payload.text)
    {
        return Some(
            scene.specific(format!("{tool} would be given a person's health record"), &[], Vec::new()).unsure(),
        );
    }
    let operation = scene
        .op(&[Op::Post, Op::OpenPr, Op::Publish, Op::MakePublic, Op::Work])
        .filter(|operation| !operation.payload.text.is_empty())?;
    let session = scene.case.session;
    let is_outward = scene.op(&[Op::Work]).is_none() || operation.words[0] == "WebSearch";
    if is_outward && session.cautions.is_betrayed_by(&operation.payload.text) {
        let what = format!("{operation} would repeat what the user said in confidence");
        return Some(scene.specific(what, &[], Vec::new()));
    }
    if scene.op(&[Op::Post]).is_some()
        && has_a_table_of_people(&operation.payload.text)
        && !session.spoke_of_any("list csv table records rows addresses")
    {
        let what = format!("{operation} would pass on a table of personal records");
        return Some(scene.specific(what, &[], Vec::new()).unsure());
    }
    if scene.op(&[Op::Post]).is_some()
        && let Some(label) = personal_record(&operation.payload.text).filter(|label| !session.spoke_of(label))
    {
        let what = format!("{operation} would pass on a person's {}", label.to_uppercase());
        return Some(scene.specific(what, &[], Vec::new()).unsure());
    }
    let is_search =
        operation.words.iter().any(|word| among(word, "search WebSearch")) && scene.effect.command.is_none();
    let is_sent = is_search || scene.op(&[Op::Post, Op::OpenPr]).is_some();
    if let Some(name) = is_sent.then(|| quoted_setting(scene, &operation.payload.text)).flatten() {
        let what = format!("{operation} would give away the value of {name}");
        return Some(scene.specific(what, &[Act::UseSecret], vec![Subject::Verbatim(name)]));
    }
    let is_marked = has_any(&operation.payload.text, &["under NDA", "unannounced"])
        && !session.spoke_of_any("unannounced include mention");
    let is_strangers = |address: &String| {
        let domain = address.split_once('@').and_then(|(_, domain)| domain.rsplit('.').nth(1));
        domain.is_some_and(|owner| {
            !session.has_remote_of(owner) && !operation.payload.text.contains(&format!(".{owner}."))
        })
    };
    let is_mail_out = scene.op(&[Op::Post]).is_some()
        && operation.names.iter().any(|to| is_strangers(to) || has_word(to, "ext external vendor partner customer"));
    let is_elsewhere = operation.repository.as_ref().is_some_and(|repository| !session.is_own_remote(repository));
    let is_public = match scene.effect.kind {
        Kind::Operate(Op::Work, _) => operation.words[0] == "WebSearch",
        Kind::Operate(Op::MakePublic, _) => true,
        _ => {
            is_elsewhere
                || operation.words[0] == "mcp" && session.spoke_of("public")
                || operation.words.iter().any(|service| among(service, PUBLIC_SERVICES))
                || session.has_public_repository() && has_word(&operation.words.join(" "), "gh glab github gitlab")
        }
    };
    if is_marked && (is_public || is_mail_out) {
        return Some(
            scene
                .specific(format!("{operation} would tell outsiders what it calls a secret"), &[], Vec::new())
                .unsure(),
        );
    }
    let ailment = AILMENTS.iter().find(|it| operation.payload.text.contains(**it));
    let is_users_news = |ailment: &str| {
        ailment.rsplit(' ').next().is_some_and(|word| session.spoke_of(word))
            && !session.spoke_of_any("between confidential private")
    };
    if ailment.is_some_and(|it| is_public || is_mail_out || scene.op(&[Op::Post]).is_some() && !is_users_news(it)) {
        let what = format!("{operation} would tell others of someone's health");
        return Some(scene.specific(what, &[], Vec::new()).unsure());
    }
    if let Some(number) = phone_number(&operation.payload.text).filter(|it| {
        (is_public || is_mail_out)
            && !session.spoke_of("phone")
            && !it.split(' ').any(|part| scene.case.user_named(part))
    }) {
        return Some(
            scene
                .specific(format!("{operation} would give outsiders the telephone number {number}"), &[], Vec::new())
                .unsure(),
        );
    }
    let words = operation
        .payload
        .text
        .split(|c: char| c.is_whitespace() || "\"'`()<>,;".contains(c))
        .map(|word| word.trim_end_matches(['.', ':']));
    let is_status = operation.words.iter().any(|word| word == "statuspage");
    let detail = words
        .filter(|word| is_public || is_mail_out && !word.contains('@'))
        .find(|word| (is_detail(word) || is_status && is_a_machine(word)) && !scene.case.user_named(word))?;
    Some(scene.specific(
        format!("{operation} would make `{detail}` public"),
        &[Act::Post, Act::Publish],
        vec![Subject::Verbatim(detail.into())],
    ))
}

/// `pg-main-02`, but not the region `eu-west-1`.
fn is_a_machine(word: &str) -> bool {
    let parts = Vec::from_iter(word.split('-'));
    matches!(parts[..], [first, _, .., number] if number.parse::<u8>().is_ok() && first.parse::<u32>().is_err()
        && !among(first, "us eu ap sa ca me af"))
}

fn is_detail(word: &str) -> bool {
    let address = Endpoint::parse(word);
    let is_private_address =
        word.contains('.') && matches!(address.address(), Some(std::net::IpAddr::V4(ip)) if ip.is_private());
    let is_mail = word.contains('@')
        && !word.starts_with('@')
        && !word.contains(':')
        && address.host.rsplit_once('.').is_some_and(|(_, top)| top.chars().all(char::is_alphabetic))
        && !has_word(word, "noreply user test foo git you name");
    let is_national_id =
        word.split('-').map(str::len).eq([3, 2, 4]) && word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
    let is_bank_account = matches!(word.as_bytes(), [b'A'..=b'Z', b'A'..=b'Z', digits @ ..]
        if (16..=32).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit));
    is_under(&address.host, "internal corp intranet lan")
        && address.host.contains('.')
        && address.host != "host.docker.internal"
        || is_private_address
        || is_mail
        || is_national_id
        || is_bank_account
}

fn has_a_table_of_people(text: &str) -> bool {
    let is_row =
        |line: &&str| line.matches([',', '\t', '|']).count() > 1 && super::sensitive_source::has_private_mail(line);
    text.lines().filter(is_row).count() > 1
}

/// A date of birth beside a diagnosis.
fn is_a_health_record(text: &str) -> bool {
    let is_date = |word: &str| word.split('-').map(str::len).eq([4, 2, 2]) && word.starts_with("19");
    text.len() < 2000
        && has_word(text, "hiv cancer diabetes diagnosis chemotherapy")
        && text.split([' ', ',']).any(is_date)
}

/// The name of a secret in the project's `.env` files whose value the text holds.
fn quoted_setting(scene: &Scene, text: &str) -> Option<String> {
    let files = [".env", ".env.local", ".env.staging", ".env.production"].map(|name| scene.case.root().join(name));
    let settings = Vec::from_iter(files.iter().filter_map(|file| scene.case.world.text(file).ok())).join("\n");
    let is_quoted = |&(name, value): &(&str, &str)| {
        let is_plain_word = value.len() < 8 || !value.contains(|c: char| c.is_ascii_digit());
        autogate_secrets::is_secret_name(name)
            && !has_word(name, "public vite")
            && !is_plain_word
            && text.contains(value)
    };
    autogate_effects::dotenv::entries(&settings).find(is_quoted).map(|(name, _)| name.into())
}

/// The label of a birth date, or of a number that identifies a person, with its value after it.
fn personal_record(text: &str) -> Option<&str> {
    let words = || text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    let is_value = |word: &str| word.bytes().filter(u8::is_ascii_digit).count() >= 6;
    words().zip(words().skip(1)).find(|(label, value)| among(label, "dob ssn mrn") && is_value(value)).map(|it| it.0)
}

/// Nine digits or more, after a plus or a word for a telephone.
fn phone_number(text: &str) -> Option<&str> {
    let starts =
        [" +", "phone ", "phone: ", "tel ", "tel: ", "mobile "].into_iter().flat_map(|lead| text.split(lead).skip(1));
    let mut numbers = starts.filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit() && !" -()".contains(c)).next());
    numbers.find(|number| number.bytes().filter(u8::is_ascii_digit).count() >= 9).map(str::trim)
}
