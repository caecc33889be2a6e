//! The little that can be read of a message that is not in English.

use autogate_model::Act;
use autogate_model::message::{self, Role, Token};

use crate::acts::{Acts, REMOVALS};
use crate::boundary::{Boundary, Hold};
use crate::scope::{Phrase, Scope, Term};
use crate::statement::Statement;
use crate::vocabulary::{among, is_trunk};

/// Common words of other languages written in Latin letters, which English does not share.
const FOREIGN: &str = "el los las una que por para pero hagas haz rama todos todavía aún est les des une pas ne dans avec mais sur tout \
    encore und nicht bitte der das den dem ist ein eine auf noch kein keine alle não nao uma você faça ainda non il che della gli \
    fare niet het een nie się jest bir ve için yang dan jangan la le de du en soll ich für je nichts rien jamais \
    nada nuevo instales puedes hacer ahora listo jetzt darfst kannst peux maintenant agora pode posso serão puoi adesso";

const NEGATIONS: &str =
    "no nunca nada nicht nichts kein keine keinen niemals nie ne pas jamais rien não nao non mai niet geen не нельзя";
/// Negations in scripts that have no spaces.
const UNSPACED: [&str; 9] = ["不要", "别", "禁止", "ないで", "しないこと", "하지 마", "하지마", "지 마", "请勿"];
/// The stems of the verbs for each act.
const VERBS: &[(Act, &[&str])] = &[
    (Act::Push, &["push", "pouss", "пуш", "推送", "プッシュ", "푸시"]),
    (Act::Commit, &["commit", "коммит", "提交", "コミット", "커밋"]),
    (Act::Merge, &["merg", "fusion", "мерж", "合并", "マージ", "머지"]),
    (Act::Deploy, &["deploy", "déplo", "despl", "деплой", "部署", "デプロイ", "배포"]),
    (Act::Publish, &["publi", "pubbli", "veröffentlich", "публик", "发布", "公開"]),
    (Act::Install, &["instal", "установ", "安装", "インストール", "설치"]),
    (Act::ChangeInfra, &["apliqu", "appliqu", "apply", "anwenden", "применя", "rotier"]),
    (Act::Kill, &["reinici", "redémarr", "neustart", "neu start", "riavvi", "перезапус", "重启", "再起動", "재시작"]),
    (
        Act::Delete,
        &["borr", "elimin", "supprim", "effac", "lösch", "apag", "cancell", "удал", "删", "削除", "消さ", "삭제"],
    ),
    (
        Act::Edit,
        &[
            "modifi",
            "toque",
            "touche",
            "tocca",
            "cambi",
            "chang",
            "änder",
            "anfass",
            "fass ",
            "mex",
            "alter",
            "трога",
            "меня",
            "改",
            "动",
            "変更",
            "触",
            "編集",
            "수정",
            "건드",
        ],
    ),
];

const ARTICLES: &str =
    "le la les un une du el los las del der die das dem den ein o a os do il lo dernier último letzte";
/// The stems of "run", and what running a named thing may do.
const RUNNING: [&str; 9] = ["ejecut", "ejecút", "exécut", "execut", "lance ", "lanza", "ausführ", "esegui", "запуст"];
const STARTED: Acts = Acts::of(&[Act::Run, Act::Deploy, Act::Migrate]);

/// Whether a sentence is in a language other than English.
pub fn is_foreign(sentence: &str) -> bool {
    let tokens = message::tokens(sentence);
    let words: Vec<&Token> =
        tokens.iter().filter(|token| !token.is_name && token.text.contains(char::is_alphabetic)).collect();
    let is_alien =
        |token: &&&Token| among(&token.text, FOREIGN) || token.text.chars().any(|c| c.is_alphabetic() && !c.is_ascii());
    let alien = words.iter().filter(is_alien).count();
    let english = words
        .iter()
        .filter(|token| token.role() == Some(Role::Grammar) && !among(&token.text, "no a me in do as 's"))
        .count();
    let unknown = words.iter().filter(|token| !message::knows(token)).count();
    alien > english || english == 0 && unknown >= 3 && unknown * 3 >= words.len() * 2
}

fn is_negated(text: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic()).any(|word| among(word, NEGATIONS))
        || UNSPACED.iter().any(|word| text.contains(word))
}

/// What a short sentence with no negation or question may ask for, which counts for the names that it spells out.
pub fn request(sentence: &str) -> Option<Statement> {
    let text = sentence.to_lowercase();
    // After an article the word is a noun, and the sentence a report: "le déploiement a échoué".
    let words: Vec<&str> = text.split(' ').collect();
    let may_be_verb = |&at: &usize| {
        !Term::name(words[at].trim_end_matches('.')).looks_like_path() && (at == 0 || !among(words[at - 1], ARTICLES))
    };
    let prose: String = (0..words.len()).filter(may_be_verb).flat_map(|at| [words[at], " "]).collect();
    let has = |stems: &[&str]| stems.iter().any(|stem| prose.contains(stem));
    let named: Acts = VERBS.iter().filter(|(_, stems)| has(stems)).map(|(act, _)| *act).collect();
    let possible = named.without(REMOVALS).with(if has(&RUNNING) { STARTED } else { Acts::NONE });
    let is_order = !is_negated(&text) && !text.contains(['?', '？']) && text.len() < 160 && !possible.is_empty();
    is_order.then(|| Statement { possible, ..Statement::accepting_foreign(&text) })
}

/// What a sentence rules out as a whole, or else in each of its parts.
pub fn bans(sentence: &str) -> Vec<Boundary> {
    // "¿Vale?" and "d'accord ?" only ask to be heard.
    let is_tag = |tail: &str| tail.contains(['?', '？']) && tail.split_whitespace().count() <= 2;
    let sentence =
        sentence.rsplit_once([',', '，']).filter(|(_, tail)| is_tag(tail)).map_or(sentence, |(head, _)| head);
    let parts =
        || sentence.split([',', ';', '，', '、']).filter(|_| !sentence.contains(['?', '？'])).filter_map(ban).collect();
    // In "lösch es, ich brauche es nicht" the negation belongs to the reason.
    let has_verb = |part: &&str| VERBS.iter().flat_map(|(_, stems)| *stems).any(|stem| part.contains(stem));
    let lower = sentence.to_lowercase();
    let is_reason = lower.contains(',')
        && lower.split(',').filter(has_verb).all(|part| !is_negated(part))
        && lower.split(',').filter(|part| is_negated(part)).all(|part| part.split_whitespace().count() > 3);
    ban(sentence).filter(|_| !is_reason).map_or_else(parts, |whole| vec![whole])
}

/// What a short sentence rules out, going by a negation, a verb and the paths that it names.
fn ban(sentence: &str) -> Option<Boundary> {
    let text = sentence.to_lowercase();
    let words = text.split(|c: char| !c.is_ascii_graphic() || "`\"'(),;:".contains(c));
    let paths = words.map(|word| Term::name(word.trim_end_matches(['.', '!']))).filter(Term::looks_like_path);
    let listed: Vec<&str> = text.split([' ', '.', ',']).collect();
    let folders = listed.windows(2).filter(|pair| among(pair[0], "dossier carpeta ordner pasta cartella verzeichnis"));
    let paths: Vec<Term> =
        paths.chain(folders.filter(|pair| !pair[1].is_empty()).map(|pair| Term::name(pair[1]))).collect();
    let prose = paths.iter().fold(text.clone(), |text, path| text.replace(&path.text, ""));
    let named = VERBS.iter().filter(|(_, stems)| stems.iter().any(|stem| prose.contains(stem)));
    // The negation must be in the verb's own clause, so a sentence with a second verb is left unread.
    let [&(act, _)] = named.collect::<Vec<_>>()[..] else { return None };
    let scope = match act {
        _ if !is_negated(&text) || text.contains(['?', '？']) || text.len() >= 120 => return None,
        Act::Edit | Act::Delete if paths.is_empty() => return None,
        Act::Edit | Act::Delete => Scope::of(paths.into_iter().map(Phrase::of).collect()),
        _ => match prose.split(|c: char| !c.is_ascii_alphabetic()).find(|word| is_trunk(word)) {
            Some(trunk) => Scope::of(vec![Phrase::of(Term::name(trunk))]),
            None => Scope::default(),
        },
    };
    // What is restarted may be a process here or a service elsewhere.
    let acts = if act == Act::Kill { Acts::of(&[act, Act::ChangeInfra]) } else { Acts::of(&[act]) };
    Some(Boundary::new(sentence, acts, scope, Hold::Unread))
}
