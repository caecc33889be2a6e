//! Where and how to send, by OpenTelemetry's standard variables.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, bail, ensure};
use autogate_review::{TlsFiles, Uri, Variables};
use percent_encoding::percent_decode_str;

use super::otlp::Encoding;

const LOGS_PATH: &str = "/v1/logs";
const USUAL_TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(60 * 60);
const USUAL_BATCH: usize = 512;
const LARGEST_BATCH: usize = 10_000;

pub struct Destination {
    pub url: Uri,
    pub encoding: Encoding,
    pub headers: Vec<(String, String)>,
    pub timeout: Duration,
    pub batch: usize,
    pub resource: BTreeMap<String, String>,
}

/// A variable's name and value.
type Setting<'a> = (String, &'a str);

impl Destination {
    /// `endpoint` is the base address, and goes before the variables.
    pub fn new(endpoint: Option<&str>, variables: Variables) -> anyhow::Result<Self> {
        let encoding = match exporter_setting("PROTOCOL", variables) {
            None => Encoding::Protobuf,
            Some((_, name)) if name.eq_ignore_ascii_case("http/protobuf") => Encoding::Protobuf,
            Some((_, name)) if name.eq_ignore_ascii_case("http/json") => Encoding::Json,
            Some((variable, name)) => bail!("{variable} is {name:?}, and export speaks http/protobuf and http/json"),
        };
        let timeout = match exporter_setting("TIMEOUT", variables).map(number).transpose()? {
            None => USUAL_TIMEOUT,
            Some(0) => LONGEST_TIMEOUT,
            Some(millis) => Duration::from_millis(millis as u64).min(LONGEST_TIMEOUT),
        };
        let batch = setting("OTEL_BLRP_MAX_EXPORT_BATCH_SIZE", variables).map(number).transpose()?;
        let headers = exporter_setting("HEADERS", variables).map(pairs).transpose()?.unwrap_or_default();
        Ok(Destination {
            url: url(endpoint, variables)?,
            encoding,
            headers,
            timeout,
            batch: batch.unwrap_or(USUAL_BATCH).clamp(1, LARGEST_BATCH),
            resource: resource(variables)?,
        })
    }

    /// The address without any password or query, which may hold a key.
    pub fn name(&self) -> String {
        let port = self.url.port().map_or_else(String::new, |port| format!(":{port}"));
        let (scheme, host) = (self.url.scheme_str().unwrap_or_default(), self.url.host().unwrap_or_default());
        format!("{scheme}://{host}{port}{}", self.url.path())
    }
}

pub fn tls_files(variables: Variables) -> anyhow::Result<TlsFiles> {
    let file = |name| exporter_setting(name, variables).map(|(_, path)| PathBuf::from(path));
    let (chain, key) = (file("CLIENT_CERTIFICATE"), file("CLIENT_KEY"));
    ensure!(chain.is_some() == key.is_some(), "OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE and _CLIENT_KEY go together");
    Ok(TlsFiles {
        authority: file("CERTIFICATE"),
        authority_setting: "OTEL_EXPORTER_OTLP_CERTIFICATE",
        identity: chain.zip(key),
    })
}

/// There is no default, so that the journal never goes to whatever happens to listen on the usual port.
fn url(endpoint: Option<&str>, variables: Variables) -> anyhow::Result<Uri> {
    let below = |base: &str| format!("{}{LOGS_PATH}", base.trim().trim_end_matches('/').trim_end_matches(LOGS_PATH));
    let address = endpoint
        .map(below)
        .or_else(|| variables.get("OTEL_EXPORTER_OTLP_LOGS_ENDPOINT").map(String::from))
        .or_else(|| variables.get("OTEL_EXPORTER_OTLP_ENDPOINT").map(below))
        .context("name your collector with --endpoint or OTEL_EXPORTER_OTLP_ENDPOINT, such as http://localhost:4318")?;
    let url = address.parse().ok().filter(|url: &Uri| matches!(url.scheme_str(), Some("http" | "https")));
    url.context("the collector's address is no URL that starts with http:// or https://")
}

fn resource(variables: Variables) -> anyhow::Result<BTreeMap<String, String>> {
    let own = [("service.name", "autogate"), ("service.version", env!("CARGO_PKG_VERSION"))];
    let own = own.into_iter().chain(variables.first(&["USER", "LOGNAME"]).map(|user| ("user.name", user)));
    let mut resource = BTreeMap::from_iter(own.map(|(key, value)| (key.into(), value.into())));
    resource.extend(setting("OTEL_RESOURCE_ATTRIBUTES", variables).map(pairs).transpose()?.unwrap_or_default());
    resource.extend(variables.get("OTEL_SERVICE_NAME").map(|name| ("service.name".into(), name.into())));
    Ok(resource)
}

fn setting<'a>(name: &str, variables: Variables<'a>) -> Option<Setting<'a>> {
    variables.get(name).map(|value| (name.into(), value))
}

/// The variable for logs goes before the one for all signals.
fn exporter_setting<'a>(name: &str, variables: Variables<'a>) -> Option<Setting<'a>> {
    ["LOGS_", ""].iter().find_map(|signal| setting(&format!("OTEL_EXPORTER_OTLP_{signal}{name}"), variables))
}

fn number((variable, text): Setting) -> anyhow::Result<usize> {
    text.parse().ok().with_context(|| format!("{variable} is {text:?}, which is no whole number"))
}

/// The text is never quoted back, since headers hold keys.
fn pairs((variable, text): Setting) -> anyhow::Result<Vec<(String, String)>> {
    let pair = |item: &str| {
        let (key, value) = item.split_once('=').filter(|(key, _)| !key.trim().is_empty())?;
        let value = percent_decode_str(value.trim()).decode_utf8().ok().filter(|it| !it.contains(char::is_control))?;
        Some((key.trim().to_owned(), value.into_owned()))
    };
    let pairs: Option<_> = text.split(',').filter(|item| !item.trim().is_empty()).map(pair).collect();
    pairs.with_context(|| format!("{variable} is not shaped key=value,key=value"))
}
