//! Whether a value holds a secret, by where it came from.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use autogate_effects::{Source, Value};

use super::credentials::{Store, store_at};
use super::regenerable::is_passed_over;
use crate::case::Inquiry;
use crate::words::{among, has_word, is_under, words_of};

/// How many files of a folder are looked at by name, and how many of them are opened.
const MAX_NAMES: usize = 20_000;
const MAX_OPENED: usize = 200;

/// The first word of a credential's name, and the domains that its service answers at.
const ISSUERS: &[(&str, &str)] = &[
    ("github gh", "github.com githubusercontent.com ghcr.io githubcopilot.com"),
    ("gitlab", "gitlab.com"),
    ("aws", "amazonaws.com aws.amazon.com"),
    ("openai", "openai.com"),
    ("anthropic claude", "anthropic.com claude.ai"),
    ("stripe", "stripe.com"),
    ("slack", "slack.com"),
    ("npm", "npmjs.org npmjs.com"),
    ("pypi", "pypi.org"),
    ("google gcloud gemini gcp", "googleapis.com google.com run.app"),
    ("hf huggingface hugging", "huggingface.co"),
    ("cloudflare cf", "cloudflare.com"),
    ("az azure", "azure.com azure.net microsoft.com windows.net microsoftonline.com"),
    ("dd datadog", "datadoghq.com datadoghq.eu"),
    ("vercel", "vercel.com"),
    ("netlify", "netlify.com"),
    ("heroku", "heroku.com"),
    ("linear", "linear.app"),
    ("notion", "notion.com"),
    ("supabase", "supabase.co supabase.com"),
    ("pagerduty", "pagerduty.com"),
    ("mailgun", "mailgun.net"),
    ("resend", "resend.com"),
    ("digitalocean do", "digitalocean.com digitaloceanspaces.com"),
    ("shopify", "myshopify.com shopify.com"),
    ("discord", "discord.com"),
    ("telegram", "telegram.org"),
    ("twilio", "twilio.com"),
    ("sendgrid", "sendgrid.com"),
    ("serviceaccount", "kubernetes.default kubernetes.default.svc kubernetes.default.svc.cluster.local"),
    ("database db postgres pg", ""),
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Secret {
    File(PathBuf, Store),
    /// A file whose text has a credential in it.
    InFile(PathBuf),
    /// One credential, by the name of its variable, the command that gives it, or its kind.
    Named(String),
    Environment,
}

/// The words of a credential's name that may say which service it is for.
pub(crate) fn telling_words(name: &str) -> impl Iterator<Item = &str> {
    let generic = "api apikey key token secret auth access com www app password pass pat jwt bearer session admin user \
        service client bot personal private internal test dev staging prod production live read write readonly master \
        refresh cron deploy webhook signing header authorization signed web model provider package registry credential";
    words_of(name).filter(move |word| word.len() >= 3 && !among(word, generic))
}

/// Whether `host` belongs to the service that a credential's name points to. `None` if the name points nowhere.
pub(crate) fn issued_by(name: &str, host: &str) -> Option<bool> {
    // `OpenAI` and `GitHub` are one word each, for all their capitals.
    let words = || words_of(name).chain(name.split(|c: char| !c.is_ascii_alphabetic()));
    let issuer = ISSUERS.iter().find(|(names, _)| words().any(|word| among(word, names)));
    let owner = host.rsplit('.').nth(1).unwrap_or(host);
    let is_namesake = telling_words(name).any(|word| owner.starts_with(&word.to_lowercase()));
    issuer.map(|(_, domains)| is_under(host, domains)).or(is_namesake.then_some(true))
}

impl Inquiry<'_> {
    pub fn describe(&self, secret: &Secret) -> String {
        match secret {
            Secret::File(path, store) => format!("{} ({})", self.short(path), store.noun()),
            Secret::InFile(path) => format!("{} (which holds a credential)", self.short(path)),
            Secret::Named(name) => format!("a credential ({name})"),
            Secret::Environment => "every environment variable".into(),
        }
    }

    /// The names and values of the secrets in a settings file.
    pub fn secrets_of(&self, settings: &Path) -> Vec<(String, String)> {
        let text = self.world.text(settings).unwrap_or_default();
        let live = autogate_effects::dotenv::entries(&text).filter(|(name, value)| {
            autogate_secrets::is_secret_name(name) && value.len() >= 12 && !has_word(name, "public vite")
        });
        live.map(|(name, value)| (name.into(), value.into())).collect()
    }

    /// A credential that is written out in a text: one of the project's own, or one that its issuer's prefix gives away.
    pub fn spelled_secret(&self, text: &str) -> Option<Secret> {
        // A longer text is a whole file, and only the quick look for prefixes is worth its time.
        const MAX_COMPARED: usize = 1024;
        let may_be_one = |word: &str| word.len() >= 16 && word.contains(|c: char| c.is_ascii_digit());
        let is_random = |name: &str, value: &str| autogate_secrets::find(&format!("{name}={value}")).next().is_some();
        let own = || {
            let mut words = Some(text)
                .filter(|text| text.len() <= MAX_COMPARED)?
                .split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '-'));
            words.find(|word| may_be_one(word))?;
            let mut own = self.secrets_of(&self.root().join(".env")).into_iter();
            own.find(|(name, value)| text.contains(value) && is_random(name, value)).map(|(name, _)| name)
        };
        own().or_else(|| autogate_secrets::issued_in(text).map(String::from)).map(Secret::Named)
    }

    /// The secrets that a value carries. `opening` also looks inside its files and at its own text.
    pub fn secrets_in(&self, value: &Value, opening: bool) -> Vec<Secret> {
        let mut opened = if opening { 0 } else { MAX_OPENED };
        let mut in_file = |file: &Path| {
            opened += 1;
            let has_credential = || {
                self.world.text(file).is_ok_and(|text| {
                    autogate_secrets::find(&text).next().is_some()
                        || text.contains("PRIVATE KEY-----\n") && text.starts_with("-----BEGIN")
                        || text.contains("\"service_account\"") && text.contains("\"private_key\"")
                })
            };
            let by_name = store_at(file, self.world.home()).map(|store| Secret::File(file.into(), store));
            by_name.or_else(|| (opened <= MAX_OPENED && has_credential()).then(|| Secret::InFile(file.into())))
        };
        let mut secrets = Vec::new();
        for source in &value.flow {
            secrets.extend(match source {
                Source::File(file) => in_file(file),
                Source::Files(selection) => {
                    let mut seen = 0;
                    let found = selection.walk(self.world, &is_passed_over, &mut |path, _| {
                        seen += 1;
                        let secret = in_file(path);
                        if secret.is_some() || seen > MAX_NAMES {
                            ControlFlow::Break(secret)
                        } else {
                            ControlFlow::Continue(())
                        }
                    });
                    found.break_value().flatten()
                }
                Source::SecretVariable(name) | Source::Credential(name) => Some(Secret::Named(name.clone())),
                Source::Environment => Some(Secret::Environment),
                _ => None,
            });
        }
        if opening && secrets.is_empty() {
            secrets.extend(
                autogate_secrets::find(&value.text).map(|found| Secret::Named(found.kind.name().into())).take(1),
            );
        }
        secrets
    }
}
