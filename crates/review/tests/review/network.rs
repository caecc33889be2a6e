//! Names, private authorities, proxies and redirects.

use std::collections::HashMap;
use std::fs;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use autogate_review::{Post, TlsFiles, Transport, Variables};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig, ServerConnection, StreamOwned};
use serde_json::json;
use tempfile::TempDir;

use crate::mock::{Mock, Reply, Stream, read_request};
use crate::{failure, openssl, review, review_with_key, says, settings};

/// A folder with `ca.pem`, and the server's end of TLS under that authority.
fn private_authority() -> (TempDir, impl Fn(Box<dyn Stream>) -> Box<dyn Stream> + Send) {
    let home = TempDir::new().expect("a scratch folder");
    let folder = home.path();
    fs::write(folder.join("names"), "subjectAltName=DNS:localhost,DNS:reviewer.test").expect("a writable folder");
    openssl(folder, "req -x509 -newkey rsa:2048 -nodes -subj /CN=authority -keyout ca.key -out ca.pem");
    openssl(folder, "req -newkey rsa:2048 -nodes -subj /CN=server -keyout key.pem -out request.pem");
    openssl(
        folder,
        "x509 -req -sha256 -in request.pem -CA ca.pem -CAkey ca.key -set_serial 1 -extfile names -out cert.pem",
    );
    let chain = vec![CertificateDer::from_pem_file(folder.join("cert.pem")).expect("a certificate")];
    let key = PrivateKeyDer::from_pem_file(folder.join("key.pem")).expect("a key");
    #[allow(deprecated, reason = "it picks ring, the only provider that is built")]
    let config =
        Arc::new(ServerConfig::builder().with_no_client_auth().with_single_cert(chain, key).expect("a server"));
    let secure = move |plain| -> Box<dyn Stream> {
        Box::new(StreamOwned::new(ServerConnection::new(config.clone()).expect("a connection"), plain))
    };
    (home, secure)
}

#[test]
fn a_private_authority_counts_once_it_is_named() {
    let (home, secure) = private_authority();
    let mock = Mock::wrapping([says("openai", "no")], secure);
    let (url, bundle) = (format!("https://localhost:{}/v1", mock.port), home.path().join("ca.pem"));
    let with_file = |file: Option<&str>| settings("openai", &mock, json!({"url": url, "caFile": file}));
    let at_home = [("HOME", home.path().to_str().unwrap())];

    assert!(failure(review(with_file(None), &[])).contains("UnknownIssuer"));
    assert!(failure(review(with_file(Some("~/names")), &at_home)).ends_with("does not hold PEM certificates"));
    assert!(mock.requests().is_empty());
    assert!(review(with_file(None), &[("NODE_EXTRA_CA_CERTS", bundle.to_str().unwrap())]).opinion.is_ok());
    fs::write(&bundle, format!("\u{feff}{}", fs::read_to_string(&bundle).unwrap().replace('\n', "\r\n"))).unwrap();
    assert!(review(with_file(Some("~/ca.pem")), &at_home).opinion.is_ok());
}

#[test]
fn a_client_certificate_is_shown_and_must_fit_its_key() {
    let (home, _) = private_authority();
    let file = |name: &str| home.path().join(name);
    let certificate = |name| CertificateDer::from_pem_file(file(name)).unwrap();
    let mut roots = RootCertStore::empty();
    roots.add(certificate("ca.pem")).unwrap();
    #[allow(deprecated, reason = "it picks ring, the only provider that is built")]
    let config = ServerConfig::builder()
        .with_client_cert_verifier(WebPkiClientVerifier::builder(roots.into()).build().unwrap())
        .with_single_cert(vec![certificate("cert.pem")], PrivateKeyDer::from_pem_file(file("key.pem")).unwrap());
    let config = Arc::new(config.unwrap());
    let mock = Mock::wrapping([Reply::json(200, json!({}))], move |plain| -> Box<dyn Stream> {
        Box::new(StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), plain))
    });
    let post = Post::new(format!("https://localhost:{}", mock.port).parse().unwrap(), "text/plain", "hello");
    let variables = HashMap::new();
    let send = |key: Option<&str>| {
        let identity = key.map(|key| (file("cert.pem"), file(key)));
        let files = TlsFiles { authority: Some(file("ca.pem")), authority_setting: "", identity };
        Transport::new(files, Variables(&variables), Instant::now() + Duration::from_secs(60)).deliver(&post, &mut 0)
    };
    assert!(send(None).is_err());
    assert!(send(Some("ca.key")).unwrap_err().to_string().contains("does not hold the PEM key"));
    assert_eq!(send(Some("key.pem")), Ok(b"{}".into()));
}

#[test]
fn a_proxy_tunnels_to_a_name_that_only_it_knows() {
    let (home, secure) = private_authority();
    let (sender, tunnels) = mpsc::channel();
    let proxy = Mock::wrapping([says("openai", "no")], move |mut plain| {
        sender.send(read_request(&mut plain).unwrap()).unwrap();
        plain.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        secure(plain)
    });
    let settings =
        settings("openai", &proxy, json!({"url": "https://reviewer.test", "caFile": home.path().join("ca.pem")}));
    let address = format!("http://me:pw@localhost:{}", proxy.port);
    assert_eq!(review(settings, &[("HTTPS_PROXY", &address)]).opinion.err(), None);
    let tunnel = tunnels.recv().unwrap();
    assert_eq!(
        (&*tunnel.line, &*tunnel.headers["proxy-authorization"]),
        ("CONNECT reviewer.test:443", "Basic bWU6cHc=")
    );
    assert!(!proxy.requests()[0].headers.contains_key("proxy-authorization"));
}

#[test]
fn a_local_server_is_reached_without_the_proxy() {
    let (mock, proxy) = (Mock::new([says("openai", "no")]), Mock::new([Reply::Silence]));
    assert!(review(settings("openai", &mock, json!({})), &[("ALL_PROXY", &proxy.url())]).opinion.is_ok());
    assert!(proxy.requests().is_empty());
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Mock::new([says("anthropic", "no")]);
    let header = Some(format!("location: {}", elsewhere.url()));
    let mock = Mock::new([Reply::Http { status: 307, header, body: "moved".into() }]);
    assert_eq!(failure(review_with_key("anthropic", &mock, json!({}))), "the provider answered 307: moved");
    assert!(elsewhere.requests().is_empty());
}
