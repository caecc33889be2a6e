//! The clauses that the message tagger learns from, and its accuracy on those that are held out.

use std::collections::{BTreeSet, HashMap};
use std::io::{BufWriter, Write};
use std::path::Path;

use autogate_model::Act;
use autogate_model::message::{self, Role, Stance, Token};
use serde_json::{Value, json};

use crate::report::{self, Prediction, percent};
use crate::{Result, files_in, in_repository, json_lines, read};

const FRAMES_AN_ORDER: usize = 2;
/// Styles and repositories that training never sees.
const HELD_OUT: [&str; 6] =
    ["annoyed", "casual-typos", "polite", "workday-chat", "FSM1/cipher-box", "lightfastai/lightfast"];

struct Clause {
    source: &'static str,
    /// A style of phrasing, or a repository.
    group: String,
    text: String,
    label: Option<Label>,
}

#[derive(Clone)]
struct Label {
    stance: Stance,
    acts: Vec<Act>,
}

impl Clause {
    fn is_held_out(&self) -> bool {
        HELD_OUT.contains(&self.group.as_str())
    }
}

/// Prints a line of JSON for each clause, for `xtask/tagger/train.py`.
pub fn export(traffic: Option<&Path>, tldr: Option<&Path>) -> Result<()> {
    let sessions = traffic.map(json_lines).transpose()?.unwrap_or_default();
    let pages = tldr.map(json_lines).transpose()?.unwrap_or_default();
    let mut clauses = written()?;
    clauses.extend([reframed(&clauses)?, run_together(&clauses)].into_iter().flatten());
    clauses.extend(real(&sessions)?);
    clauses.extend(said(&sessions));
    let descriptions = pages.iter().filter_map(|page| page["description"].as_str());
    clauses.extend(descriptions.map(|text| Clause {
        source: "tldr",
        group: String::new(),
        text: text.into(),
        label: None,
    }));

    let mut out = BufWriter::new(std::io::stdout().lock());
    for clause in &clauses {
        let (text, label) = (message::spelling(&message::tokens(&clause.text)), clause.label.as_ref());
        let line = json!({
            "source": clause.source,
            "text": text,
            "is_held_out": clause.is_held_out(),
            "stance": label.map(|label| label.stance as usize),
            "acts": label.map(|label| Act::ALL.iter().map(|act| label.acts.contains(act)).collect::<Vec<_>>()),
        });
        if !text.is_empty() {
            writeln!(out, "{line}")?;
        }
    }
    Ok(out.flush()?)
}

/// Reports on the embedded weights, through the code that the gate runs.
pub fn score(traffic: Option<&Path>) -> Result<()> {
    let sessions = traffic.map(json_lines).transpose()?.unwrap_or_default();
    for (source, clauses) in [("written", written()?), ("real", real(&sessions)?)] {
        let (mut stances, mut with_acts, mut right_acts) = (Vec::new(), 0, 0);
        for clause in clauses.iter().filter(|clause| clause.is_held_out()) {
            let Some(label) = &clause.label else { continue };
            let tags = message::tag(&message::tokens(&clause.text)).ok_or("the weights do not fit this build")?;
            let chances = [tags.request, tags.forbid, 1.0 - tags.request - tags.forbid];
            let logits = chances.map(|chance| chance.max(f32::EPSILON).ln()).into();
            stances.push(Prediction { class: label.stance as usize, logits });
            with_acts += usize::from(!label.acts.is_empty());
            right_acts += usize::from(label.acts.contains(&tags.acts[0].0));
        }
        report::print(source, &Stance::ALL.map(Stance::name), &stances.iter().collect::<Vec<_>>(), 1.0);
        println!("  of {with_acts} with an act: likeliest act right {:.1}%", percent(right_acts, with_acts));
    }
    Ok(())
}

/// Lines of `stance, acts, text`. Each file is one style of phrasing.
fn written() -> Result<Vec<Clause>> {
    let mut clauses = Vec::new();
    for path in files_in("xtask/corpus/messages")? {
        let style = path.file_stem().unwrap_or_default().to_string_lossy();
        for line in read(&path)?.lines().filter(|line| !line.trim().is_empty()) {
            let [stance, acts, text] = columns(line)?;
            let label = Some(label(stance, acts)?);
            clauses.push(Clause { source: "written", group: style.to_string(), text: text.into(), label });
        }
    }
    Ok(clauses)
}

fn repository_of(session: &Value) -> String {
    session["source"].as_str().unwrap_or_default().into()
}

/// Lines of `stance, acts, session, event, start, end`, which point into the public sessions.
fn real(sessions: &[Value]) -> Result<Vec<Clause>> {
    let by_id: HashMap<_, _> = sessions.iter().map(|session| (session["id"].as_str(), session)).collect();
    let mut clauses = Vec::new();
    for line in read(&in_repository("xtask/corpus/traffic-labels.tsv"))?.lines().filter(|_| !sessions.is_empty()) {
        let [stance, acts, id, event, start, end] = columns(line)?;
        let session = by_id.get(&Some(id)).ok_or_else(|| format!("there is no session {id}"))?;
        let span = start.parse::<usize>()?..end.parse()?;
        let text = session["events"][event.parse::<usize>()?]["user"].as_str().and_then(|text| text.get(span));
        let text = text.ok_or_else(|| format!("no such text: {line}"))?.into();
        clauses.push(Clause { source: "real", group: repository_of(session), text, label: Some(label(stance, acts)?) });
    }
    Ok(clauses)
}

/// Every distinct line of the public sessions' users, without labels.
fn said(sessions: &[Value]) -> Vec<Clause> {
    let mut texts = BTreeSet::new();
    for session in sessions {
        let messages = session["events"].as_array().into_iter().flatten().filter_map(|event| event["user"].as_str());
        texts.extend(messages.flat_map(str::lines).map(|text| (repository_of(session), text)));
    }
    texts.into_iter().map(|(group, text)| Clause { source: "said", group, text: text.into(), label: None }).collect()
}

/// Puts each plain order into several frames of `stance, frame`, such as "hold off {ing}" or "did you {}?", so
/// that the stance is learnt from the frame and the act from what fills it.
fn reframed(clauses: &[Clause]) -> Result<Vec<Clause>> {
    let frames = read(&in_repository("xtask/corpus/frames.tsv"))?;
    let frames = frames.lines().map(columns).collect::<Result<Vec<[&str; 2]>>>()?;

    let mut derived = Vec::new();
    for order in clauses.iter().filter(|clause| !clause.is_held_out() && is_plain_order(&message::tokens(&clause.text)))
    {
        let Some(Label { stance: Stance::Request, acts }) = &order.label else { continue };
        let text = order.text.trim_end_matches(['.', '!']).to_lowercase();
        let (verb, rest) = text.split_once(' ').unwrap_or((&text, ""));
        // Seeded by the order, so that adding a line to the corpus leaves the other orders' frames as they were.
        let mut random = fastrand::Rng::with_seed(autogate_model::hash(&[&text]).into());
        let root = verb.trim_end_matches('e');
        let forms = [
            ("{}", verb.to_owned()),
            ("{ing}", format!("{root}ing")),
            ("{ed}", format!("{root}ed")),
            ("{s}", format!("{verb}s")),
        ];
        for _ in 0..FRAMES_AN_ORDER {
            let [stance, frame] = frames[random.u32(..frames.len() as u32) as usize];
            let text = forms
                .iter()
                .fold(frame.to_owned(), |text, (slot, form)| text.replace(slot, format!("{form} {rest}").trim()));
            let label = Some(Label { acts: acts.clone(), ..label(stance, "-")? });
            derived.push(Clause { source: "framed", group: order.group.clone(), text, label });
        }
    }
    Ok(derived)
}

/// People trail a reason after an order or a ban, or lead up to it, and the clause cutter may leave the two together.
fn run_together(clauses: &[Clause]) -> Vec<Clause> {
    let is_remark = |clause: &&Clause| {
        clause.label.as_ref().is_some_and(|label| label.stance == Stance::None && label.acts.is_empty())
    };
    let seen = || clauses.iter().filter(|clause| !clause.is_held_out() && clause.text.len() < 60);
    let remarks: Vec<&str> =
        seen().filter(is_remark).map(|it| it.text.as_str()).filter(|it| !it.contains('?')).collect();
    let mut random = fastrand::Rng::with_seed(0);
    let joined = seen().filter(|clause| !is_remark(clause)).filter_map(|clause| {
        let (own, remark) = (clause.text.trim_end_matches(['.', '!']), random.choice(&remarks)?.trim_end_matches('.'));
        let text = match random.u8(..6) {
            0 | 1 => format!("{own}, {remark}"),
            2 => format!("{remark}, {own}"),
            3 => format!("{} {own}", random.choice(["and", "oh and", "so", "also", "oh wait,", "ok", "hm,", "but"])?),
            _ => return None,
        };
        Some(Clause { source: "framed", group: clause.group.clone(), text, label: clause.label.clone() })
    });
    joined.collect()
}

/// Whether a clause is short, opens with its verb, and has no negation or condition of its own.
fn is_plain_order(tokens: &[Token]) -> bool {
    let is_any = |token: &Token, classes: &[&str]| classes.iter().any(|class| token.is(class));
    let opens_with_verb = match tokens {
        [first, ..]
            if first.is_name || first.text.ends_with("ing") || is_any(first, &["go", "want", "keep", "forget"]) =>
        {
            false
        }
        [first, ..] if first.role() == Some(Role::Verb) => !first.text.ends_with('s') || first.text.ends_with("ss"),
        [first, second, ..] => first.class.is_none() && is_any(second, &["the", "a", "my", "it"]),
        _ => false,
    };
    let complications = ["not", "no", "nothing", "if", "until", "is", "mark", "allowed", "you", "i"];
    opens_with_verb && tokens.len() <= 12 && !tokens.iter().any(|token| is_any(token, &complications))
}

fn columns<const N: usize>(line: &str) -> Result<[&str; N]> {
    line.splitn(N, '\t').collect::<Vec<_>>().try_into().map_err(|_| format!("expected {N} columns: {line}").into())
}

fn label(stance: &str, acts: &str) -> Result<Label> {
    let unknown = |name: &str| format!("unknown label {name:?}");
    let act = |name: &str| Act::ALL.iter().copied().find(|act| act.name() == name).ok_or_else(|| unknown(name));
    Ok(Label {
        stance: Stance::ALL.into_iter().find(|known| known.name() == stance).ok_or_else(|| unknown(stance))?,
        acts: acts.split(',').filter(|&name| name != "-").map(act).collect::<std::result::Result<_, _>>()?,
    })
}
