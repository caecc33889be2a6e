//! Each provider's usual credentials. No look-up contacts a cloud's metadata service.

pub mod aws;
pub mod google;
mod oauth;
mod sigv4;

use std::time::SystemTime;

use autogate_policy::{Provider, ReviewerSettings};

use crate::Failure;
use crate::endpoint::given;
use crate::transport::{Post, Transport};
use crate::variables::Variables;

pub enum Credentials {
    None,
    /// Sent as `x-api-key`.
    Key(String),
    Bearer(String),
    /// A token, with the project that pays for a user's requests.
    Google {
        token: String,
        quota_project: Option<String>,
    },
    Aws {
        keys: aws::Keys,
        region: String,
    },
}

impl Credentials {
    pub fn find(
        provider: Provider,
        settings: &ReviewerSettings,
        variables: Variables,
        transport: &Transport,
    ) -> Result<Self, Failure> {
        if let Some(secret) = named_secret(settings, variables, transport)? {
            return Ok(match provider {
                // An Entra token is a signed web token; a resource's key is not.
                Provider::Foundry if secret.starts_with("eyJ") => Credentials::Bearer(secret),
                Provider::Anthropic | Provider::Foundry => Credentials::Key(secret),
                Provider::OpenAi | Provider::Bedrock | Provider::Vertex => Credentials::Bearer(secret),
            });
        }
        let key = |name| variables.get(name).map(|key| Credentials::Key(key.into()));
        let bearer = |name| variables.get(name).map(|token| Credentials::Bearer(token.into()));
        match provider {
            // The vendor's key is not for whichever server copies its protocol.
            Provider::Anthropic | Provider::OpenAi if given(&settings.url).is_some() => Ok(Credentials::None),
            Provider::Anthropic => key("ANTHROPIC_API_KEY").ok_or_else(|| missing("set ANTHROPIC_API_KEY")),
            Provider::OpenAi => bearer("OPENAI_API_KEY").ok_or_else(|| missing("set OPENAI_API_KEY")),
            Provider::Bedrock => match bearer("AWS_BEARER_TOKEN_BEDROCK") {
                Some(token) => Ok(token),
                None => Ok(Credentials::Aws {
                    region: aws::region(settings, variables)?,
                    keys: aws::keys(variables, transport)?,
                }),
            },
            Provider::Vertex => google::credentials(variables, transport),
            Provider::Foundry => bearer("ANTHROPIC_FOUNDRY_AUTH_TOKEN")
                .or_else(|| key("ANTHROPIC_FOUNDRY_API_KEY"))
                .map_or_else(|| oauth::entra_token(variables, transport).map(Credentials::Bearer), Ok),
        }
    }

    pub fn authorise(&self, post: &mut Post) {
        match self {
            Credentials::None => {}
            Credentials::Key(key) => {
                post.add_header("x-api-key", key.clone());
                post.secrets.push(key.clone());
            }
            Credentials::Bearer(token) | Credentials::Google { token, .. } => {
                post.add_header("authorization", format!("Bearer {token}"));
                post.secrets.push(token.clone());
            }
            Credentials::Aws { keys, region } => sigv4::sign(post, keys, region, SystemTime::now()),
        }
        if let Credentials::Google { quota_project: Some(project), .. } = self {
            post.add_header("x-goog-user-project", project.clone());
        }
    }
}

/// The key or token that the settings point to, if they do.
fn named_secret(
    settings: &ReviewerSettings,
    variables: Variables,
    transport: &Transport,
) -> Result<Option<String>, Failure> {
    if let Some(name) = given(&settings.api_key_env) {
        // The name is not quoted, since a key may have been pasted in its place.
        let unset = || Failure::Setup("the variable that reviewer.apiKeyEnv names is not set".into());
        return variables.get(name).map(|key| Some(key.into())).ok_or_else(unset);
    }
    let Some(helper) = given(&settings.api_key_helper) else { return Ok(None) };
    match transport.credentials_from("reviewer.apiKeyHelper", transport.command("/bin/sh").args(["-c", helper]))?.trim()
    {
        "" => Err(Failure::Setup("reviewer.apiKeyHelper printed nothing".into())),
        secret => Ok(Some(secret.into())),
    }
}

fn missing(advice: &str) -> Failure {
    Failure::Setup(format!("no credentials were found: {advice}, or set reviewer.apiKeyEnv or reviewer.apiKeyHelper"))
}
