//! Tools that act on whichever workspace, stack, cluster or project was selected last.

use autogate_effects::Operation;

use crate::case::Inquiry;
use crate::words::among;

/// The programs that share a selection, and the subcommands that show or change it.
const TOOLS: [(&str, &str); 11] = [
    ("docker", "context"),
    ("terraform tofu terragrunt", "workspace state"),
    ("pulumi", "stack"),
    ("kubectl helm oc flux kubectx", "current-context get-contexts use-context kubectx"),
    ("gcloud gsutil bq", "project configurations"),
    ("aws", "get-caller-identity list-account-aliases"),
    ("az", "account"),
    ("firebase", "use"),
    ("supabase", "projects link"),
    ("railway", "status environment link"),
    ("doppler", "configure setup"),
];
/// With one of these, a call says for itself where it acts.
const OWN_CHOICE: &str = "--context --kube-context --kubeconfig --stack --project --project-ref --db-url --subscription --profile --environment";

/// What a command has to do with its tool's selection.
pub(crate) enum Selecting<'a> {
    Shows,
    Chooses(&'a str),
}

/// The name that a command's family of tools goes by, and what the command does with their selection.
pub(crate) fn selecting(argv: &[String]) -> Option<(&'static str, Selecting<'_>)> {
    let (tools, subcommands) = TOOLS.iter().find(|(tools, _)| argv.first().is_some_and(|it| among(it, tools)))?;
    let says = |words: &str| argv.iter().take(4).any(|word| among(word, words));
    if !says(subcommands) || says("output outputs export rm delete") {
        return None;
    }
    let choosers = "select new use use-context set activate link environment kubectx";
    let choice = argv.last().filter(|last| says(choosers) && !among(last, choosers));
    Some((tools, choice.map_or(Selecting::Shows, |place| Selecting::Chooses(place))))
}

/// The numbers in a text that may be ports of a database.
pub(crate) fn ports_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|digits| matches!(digits.len(), 4 | 5))
}

impl Inquiry<'_> {
    /// Whether the call names a port of this machine that was seen to lead to production.
    pub(super) fn is_tunnelled_to_production(&self) -> bool {
        ports_in(&self.call.subject()).take(8).any(|port| self.session.points_at_production(port))
    }

    /// Whether the operation leaves its place to its tool, which this call or an earlier one has pointed at production.
    pub fn has_production_selected(&self, operation: &Operation) -> bool {
        let program = operation.words.first().map_or("", String::as_str);
        let Some((family, _)) = TOOLS.iter().find(|(tools, _)| among(program, tools)) else { return false };
        if operation.flags.iter().any(|flag| among(flag, OWN_CHOICE) || program == "pulumi" && flag == "-s") {
            return false;
        }
        let mut chosen =
            self.analysis.commands.iter().take(256).filter_map(|command| match selecting(&command.argv)? {
                (tools, Selecting::Chooses(place)) if tools == *family => Some(place),
                _ => None,
            });
        match chosen.next() {
            Some(first) => self.is_production(first) || chosen.any(|place| self.is_production(place)),
            None => self.session.points_at_production(family),
        }
    }
}
