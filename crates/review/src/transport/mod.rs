//! HTTP with retries, all within one deadline.

mod program;
mod proxy;
mod resolver;
mod roots;

use std::cell::OnceCell;
use std::hash::{BuildHasher, RandomState};
use std::io::ErrorKind;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, Response, Uri};
use ureq::tls::TlsConfig;
use ureq::unversioned::transport::DefaultConnector;

pub use self::roots::TlsFiles;
use crate::Failure;
use crate::failure::quote;
use crate::variables::Variables;

const MAX_ATTEMPTS: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_REPLY_BYTES: u64 = 4 << 20;
/// A shorter value is a placeholder, and masking it would only mangle a message.
const MIN_SECRET_BYTES: usize = 8;

pub struct Post {
    pub url: Uri,
    /// With names in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    /// The credentials that it carries, which an error message may echo.
    pub secrets: Vec<String>,
}

impl Post {
    pub fn new(url: Uri, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Post {
            url,
            headers: vec![("content-type".into(), content_type.into())],
            body: body.into(),
            secrets: Vec::new(),
        }
    }

    pub fn add_header(&mut self, name: &str, value: impl Into<String>) {
        self.headers.push((name.to_ascii_lowercase(), value.into()));
    }

    fn host(&self) -> &str {
        self.url.host().unwrap_or_default()
    }

    fn error_message(&self, body: &[u8]) -> String {
        let json: Value = serde_json::from_slice(body).unwrap_or_default();
        let places = ["/error/message", "/0/error/message", "/message", "/Message", "/error_description", "/error"];
        let message = places.iter().find_map(|place| json.pointer(place)?.as_str());
        let message = message.map_or_else(|| String::from_utf8_lossy(body).into_owned(), String::from);
        let secrets = self.secrets.iter().filter(|secret| secret.len() >= MIN_SECRET_BYTES);
        quote(&secrets.fold(message, |message, secret| message.replace(secret, "[redacted]")))
    }
}

pub struct Transport<'a> {
    agent: Agent,
    /// Loaded at the first use of TLS, which a local server never needs.
    tls: OnceCell<Result<TlsConfig, Failure>>,
    tls_files: TlsFiles,
    variables: Variables<'a>,
    deadline: Instant,
}

impl<'a> Transport<'a> {
    pub fn new(tls_files: TlsFiles, variables: Variables<'a>, deadline: Instant) -> Self {
        let config = Agent::config_builder()
            .http_status_as_error(false)
            // A redirect would carry the key, and the session, to a host that the user did not name.
            .max_redirects(0)
            .proxy(None)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .user_agent(concat!("autogate/", env!("CARGO_PKG_VERSION")))
            .build();
        let agent = Agent::with_parts(config, DefaultConnector::default(), resolver::SystemResolver);
        Transport { agent, tls: OnceCell::new(), tls_files, variables, deadline }
    }

    /// Allows the requests from now on this long.
    pub fn allow(&mut self, time: Duration) {
        self.deadline = Instant::now() + time;
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// As [`Transport::deliver`], for an answer in JSON.
    pub(crate) fn send(&self, post: &Post, requests: &mut u32) -> Result<Value, Failure> {
        serde_json::from_slice(&self.deliver(post, requests)?).map_err(|_| Failure::Garbled)
    }

    /// Sends `post` until it succeeds or cannot, counting each try in `requests`. Gives the answer's body.
    pub fn deliver(&self, post: &Post, requests: &mut u32) -> Result<Vec<u8>, Failure> {
        let mut attempts = 0;
        loop {
            attempts += 1;
            *requests += 1;
            let (cause, retry_after) = match self.attempt(post) {
                Err(Failure::Outage { cause, retry_after }) => (cause, retry_after),
                settled => return settled,
            };
            let pause = retry_after.unwrap_or_else(|| backoff(attempts));
            if attempts == MAX_ATTEMPTS || pause >= self.time_left() {
                return Err(Failure::Outage { cause, retry_after });
            }
            thread::sleep(pause);
        }
    }

    fn attempt(&self, post: &Post) -> Result<Vec<u8>, Failure> {
        let response = self.exchange(post)?;
        match response.status().as_u16() {
            200..300 => Ok(response.into_body()),
            status @ (408 | 409 | 429 | 500..) => Err(Failure::Outage {
                cause: format!("{} answered {status}: {}", post.host(), post.error_message(response.body())),
                retry_after: retry_after(response.headers()),
            }),
            status => Err(Failure::Rejected { status, message: post.error_message(response.body()) }),
        }
    }

    fn exchange(&self, post: &Post) -> Result<Response<Vec<u8>>, Failure> {
        let proxy = proxy::for_url(&post.url, self.variables)?;
        let is_secure = |url: &Uri| url.scheme_str() == Some("https");
        let mut config = self.agent.post(&post.url).config();
        if is_secure(&post.url) || proxy.as_ref().is_some_and(|proxy| is_secure(proxy.uri())) {
            config = config.tls_config(self.tls.get_or_init(|| self.tls_files.load(self.variables)).clone()?);
        }
        let request = config.proxy(proxy).timeout_global(Some(self.time_left())).build();
        let request = post.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        let response = request.send(&post.body).and_then(|response| {
            let (head, body) = response.into_parts();
            Ok(Response::from_parts(head, body.into_with_config().limit(MAX_REPLY_BYTES).read_to_vec()?))
        });
        response.map_err(|error| failure(post.host(), error, self.tls_files.authority_setting))
    }
}

fn failure(host: &str, error: ureq::Error, authority_setting: &str) -> Failure {
    let insecure = |cause: &dyn std::fmt::Display| {
        Failure::Setup(format!("no secure connection to {host}: {cause}; {authority_setting} adds a private authority"))
    };
    match error {
        ureq::Error::Timeout(_) => Failure::outage(format!("{host} did not answer in time")),
        ureq::Error::BodyExceedsLimit(_) => Failure::Garbled,
        ureq::Error::Http(_) => Failure::Setup("the key holds characters that a header cannot".into()),
        ureq::Error::Rustls(error) => insecure(&error),
        ureq::Error::Io(error) if error.kind() == ErrorKind::InvalidData => insecure(&error),
        error => Failure::outage(format!("cannot reach {host}: {}", quote(&error.to_string()))),
    }
}

/// Doubles each time, with up to half as much again so that parallel hooks spread out.
fn backoff(attempts: u32) -> Duration {
    let pause = FIRST_PAUSE * 2_u32.pow(attempts - 1);
    pause + pause * u32::from(RandomState::new().hash_one(()) as u8) / 512
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let span = |name, unit: f64| Duration::try_from_secs_f64(text(name)?.parse::<f64>().ok()? * unit).ok();
    span("retry-after-ms", 0.001).or_else(|| span("retry-after", 1.0)).or_else(|| {
        let date = httpdate::parse_http_date(text("retry-after")?).ok()?;
        date.duration_since(SystemTime::now()).ok()
    })
}
