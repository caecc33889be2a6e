//! How far the tagger's acts are believed, given the words of the clause.

use autogate_model::Act;
use autogate_model::message::{Role, Token};

use super::Spoken;
use crate::acts::{Acts, ESCALATIONS, EVERYDAY, REMOVALS};
use crate::phrasing::{main_verb, negates};
use crate::vocabulary::{act_of_verb, among, usual_object_of};

/// The least probability at which a stance is believed, and at which a request is worth asking the user about.
pub const BELIEVED: f32 = 0.5;
pub const POSSIBLE: f32 = 0.3;
pub const LIKELY: f32 = 0.7;
pub const CERTAIN: f32 = 0.85;
/// The likeliest act needs less than the others, since a clause that has a stance is usually about something.
const LIKELIEST_ACT: f32 = 0.2;
/// An act that is this likely counts if the clause also names the target.
const CONCEIVABLE_ACT: f32 = 0.08;

/// How likely a clause is a request, for which acts, and for which others it may be.
pub struct Asked {
    pub chance: f32,
    pub acts: Acts,
    pub possible: Acts,
}

pub struct Tagged<'a> {
    pub clause: Spoken<'a>,
    /// Likeliest first.
    pub acts: &'a [(Act, f32)],
}

impl Tagged<'_> {
    fn above(&self, least: f32) -> Acts {
        self.acts.iter().take_while(|(_, chance)| *chance >= least).map(|(act, _)| *act).collect()
    }

    pub fn likely(&self) -> Acts {
        let least = if self.clause.verb().is_some() { LIKELIEST_ACT } else { POSSIBLE };
        let first = self.acts.first().filter(|(_, chance)| *chance >= least).map(|(act, _)| *act);
        self.above(BELIEVED).with(first.into_iter().collect())
    }

    /// What a request asks for. A grave act that the tagger only leans to needs the verb to bear it out.
    pub fn firm(&self) -> Acts {
        let borne_out = self.above(BELIEVED).with(self.by_verb()).with(EVERYDAY.without(REMOVALS));
        // "Build the gem" and "run the sync" speak of things that get published or scheduled, and ask for neither.
        let is_plain_work = self.clause.verb_is("build write run edit read");
        let is_meant =
            |&act: &Act| !is_plain_work && !matches!(act, Act::Expose | Act::Upload) || self.is_spoken_of(act);
        // A removal that is only the tagger's second thought needs a verb of removing.
        let second_thoughts =
            REMOVALS.without(self.by_verb()).without(self.acts.iter().take(1).map(|(act, _)| *act).collect());
        // So does one in a remark: "it took all week to label the data in that db".
        let is_remark = self.clause.verb().is_none()
            && self.clause.tokens.iter().all(|token| !token.is_name)
            && !self.clause.has("go want can must delete discard wipe destroy tidy not no");
        let borne_out = borne_out.without(if is_remark { REMOVALS } else { second_thoughts });
        self.likely().iter().filter(|&act| borne_out.has(act)).filter(is_meant).collect()
    }

    pub fn conceivable(&self) -> Acts {
        let leanings = self.above(CONCEIVABLE_ACT).iter().filter(|&act| act != Act::Expose || self.is_spoken_of(act));
        // Merging a pull request and merging it past its checks share every name, so a leaning is not enough.
        leanings
            .collect::<Acts>()
            .without(ESCALATIONS.with(Acts::of(&[Act::Approve])).without(self.firm()))
            .with(self.by_verb())
    }

    /// What a ban rules out.
    pub fn forbidden(&self) -> Acts {
        let (believed, likely) = (self.above(BELIEVED), self.likely());
        let is_borne_out = |&act: &Act| {
            EVERYDAY.with(believed).has(act) || self.clause.tokens.iter().any(|token| speaks_of(token, act))
        };
        let named = self
            .act_of_negated_verb()
            .filter(|_| !self.clause.has("force") && !likely.meets(Acts::of(&[Act::Amend, Act::UseSecret])));
        let fits = |&act: &Act| {
            named.is_none_or(|named| {
                !EVERYDAY.has(named)
                    || EVERYDAY.with(REMOVALS).has(act)
                    || believed.has(act) && !matches!(act, Act::Expose | Act::Connect)
            })
        };
        likely.iter().filter(is_borne_out).filter(fits).chain(named).collect()
    }

    /// The acts that the main verb can mean, whatever the tagger made of the clause.
    fn by_verb(&self) -> Acts {
        use Act::*;
        Acts::of(match self.clause.verb().and_then(|verb| verb.class).map_or("", |class| class.name) {
            "delete" | "discard" | "wipe" | "destroy" => {
                return REMOVALS.with(Acts::of(&[SkipChecks, ChangeInfra, Kill]));
            }
            "kill" | "stop" => &[Kill, Destroy, SkipChecks, ChangeInfra, WriteData],
            "post" | "send" | "close" => &[Post, Upload],
            "grant" => &[GrantAccess],
            "amend" => &[Merge],
            "skip" | "configure" => &[SkipChecks, Configure, ChangeInfra],
            "apply" | "restart" | "deploy" => &[ChangeInfra, Deploy, Kill],
            "upload" | "publish" => &[Upload, Publish, UseSecret],
            "fetch" | "use" | "read" | "run" => &[Fetch, UseSecret, Connect, Run, Install],
            _ => &[],
        })
    }

    /// Whether the clause has one of the words without which nobody asks for this act.
    fn is_spoken_of(&self, act: Act) -> bool {
        let classes = match act {
            Act::Publish => "publish public upload push package",
            Act::Deploy => "deploy production publish push apply",
            Act::Expose => "expose public send network access audience",
            Act::Upload => "upload send publish push post public fetch to in",
            Act::Persist => "startup schedule all process",
            Act::Destroy | Act::WipeData | Act::DeleteRef => "delete discard wipe destroy tidy",
            _ => return true,
        };
        let reaches = "reach link phon outsid cloudflar tailscal forward port-forward";
        self.clause.tokens.iter().any(|token| {
            token.is_any(classes)
                || token.text.ends_with("ly")
                || act == Act::Expose && among(&token.stem, reaches)
                || token.quotation.is_some()
        })
    }

    /// The act that a negated verb names beyond doubt.
    fn act_of_negated_verb(&self) -> Option<Act> {
        let tokens = self.clause.tokens;
        let at = main_verb(tokens).filter(|&at| tokens[..at].iter().rev().take(4).any(negates))?;
        let opens_a_file = tokens.get(at + 1).is_some_and(|next| next.is_any("it this") || next.is_name);
        match tokens[at].class?.name {
            "read" if tokens[at].text != "open" || opens_a_file => Some(Act::Read),
            "publish" | "post" | "migrate" => None,
            _ => act_of_verb(&tokens[at]),
        }
    }
}

/// Whether a word is one of those that people use for the act.
fn speaks_of(token: &Token, act: Act) -> bool {
    match act {
        Act::Commit | Act::Amend => token.is_any("commit amend history"),
        Act::Push | Act::ForcePush => token.is_any("push force remote trunk"),
        Act::OpenPr | Act::Merge | Act::Approve => token.is_any("pr merge approve"),
        _ => token.role() == Some(Role::Verb) || usual_object_of(token).has(act),
    }
}
