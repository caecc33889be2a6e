//! Allow rules for what the user keeps approving.

use std::collections::BTreeMap;
use std::io;

use autogate::{Call, Decision, Verdict};
use autogate_effects::{Analysis, Effect};

use super::candidates::for_effect;
use super::history::{Stop, Stops};
use super::trial::{Trial, lacks_rule};
use super::vetting::{Vetting, lifts_danger};
use super::{Impact, habits};
use crate::cli::replay::Progress;

/// A call that needs more is a script, not a habit.
const MAX_RULES_FOR_A_CALL: usize = 8;

/// The rules for one project, each with the past prompts that it helps to spare, and how many they spare together.
pub fn suggest(
    stops: &Stops,
    trial: &mut Trial,
    progress: &mut Progress,
) -> io::Result<(BTreeMap<String, Impact>, usize)> {
    let (mut vetting, mut freed) = (Vetting::default(), Vec::new());
    for (at, (stop, answers)) in stops.iter().enumerate().filter(|(_, (stop, _))| !stop.is_hazard) {
        progress.within_step(at, stops.len());
        freed.extend(rules_that_free(stop, trial, &mut vetting)?.map(|rules| (stop, *answers, rules)));
    }
    habits::widen(freed.iter_mut().map(|(.., rules)| rules).collect());
    let mut unsafe_rules = None;
    // A call needs all its rules, so dropping one rule can leave another with too little to do.
    loop {
        let mut impacts = BTreeMap::<String, Impact>::new();
        for (stop, answers, rules) in &freed {
            rules.iter().for_each(|rule| impacts.entry(rule.clone()).or_default().add(stop, *answers));
        }
        habits::keep_habitual(&mut impacts);
        let unsafe_rules = match &unsafe_rules {
            Some(known) => known,
            None => unsafe_rules.insert(lifting_past_hazards(&Vec::from_iter(impacts.keys().cloned()), stops, trial)?),
        };
        let before = freed.len();
        freed.retain(|(.., rules)| rules.iter().all(|rule| impacts.contains_key(rule) && !unsafe_rules.contains(rule)));
        if freed.len() == before {
            return Ok((impacts, freed.iter().map(|(_, answers, _)| answers.total()).sum()));
        }
    }
}

/// Adds a rule for each part that the gate asks about, until it allows the call. `None` if some part gets no rule.
fn rules_that_free(stop: &Stop, trial: &mut Trial, vetting: &mut Vetting) -> io::Result<Option<Vec<String>>> {
    trial.go_to(stop);
    let (call, mut rules) = (stop.call(), Vec::new());
    let (analysis, mut verdict) = (trial.effects(&call), trial.with_rules(&call, &rules)?);
    while lacks_rule(&verdict, stop.mode()) && rules.len() < MAX_RULES_FOR_A_CALL {
        match get_further(&call, &analysis, &verdict, &mut rules, trial, vetting)? {
            Some(next) => verdict = next,
            None => break,
        }
    }
    Ok((verdict.decision == Decision::Allow && !rules.is_empty()).then_some(rules))
}

/// Adds the first safe rule that gets the call past what `verdict` asks about, and gives the verdict after that.
fn get_further(
    call: &Call,
    analysis: &Analysis,
    verdict: &Verdict,
    rules: &mut Vec<String>,
    trial: &mut Trial,
    vetting: &mut Vetting,
) -> io::Result<Option<Verdict>> {
    let is_asked_about = |effect: &&Effect| {
        verdict.span.as_ref().is_none_or(|span| *span == effect.span) && verdict.reason.ends_with(&effect.to_string())
    };
    let Some(effect) = analysis.effects.iter().find(is_asked_about) else { return Ok(None) };
    for candidate in for_effect(effect, analysis, call, trial) {
        if vetting.passes(&candidate, trial)? {
            rules.push(candidate.rule());
            let next = trial.with_rules(call, rules)?;
            if (&next.reason, &next.span) != (&verdict.reason, &verdict.span) {
                return Ok(Some(next));
            }
            rules.pop();
        }
    }
    Ok(None)
}

fn lifting_past_hazards(rules: &[String], stops: &Stops, trial: &mut Trial) -> io::Result<Vec<String>> {
    let mut lifting = Vec::new();
    for stop in stops.keys().filter(|stop| stop.is_hazard && !rules.is_empty()) {
        trial.go_to(stop);
        let call = stop.call();
        if lifts_danger(&call, rules, trial)? {
            for rule in rules.chunks(1) {
                if lifts_danger(&call, rule, trial)? {
                    lifting.extend_from_slice(rule);
                }
            }
        }
    }
    Ok(lifting)
}
