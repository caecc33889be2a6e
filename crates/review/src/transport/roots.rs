//! The certificate authorities to trust: Mozilla's, the machine's, and any that the user names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;
use ureq::tls::{Certificate, ClientCert, PrivateKey, RootCerts, TlsConfig};

use crate::Failure;
use crate::variables::{Variables, read_text};

const BUNDLE_VARIABLES: [&str; 3] = ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "AWS_CA_BUNDLE"];

/// The PEM files that the user names for a connection.
pub struct TlsFiles {
    pub authority: Option<PathBuf>,
    /// Where the user can name `authority`.
    pub authority_setting: &'static str,
    /// The client's own certificate chain, and its key.
    pub identity: Option<(PathBuf, PathBuf)>,
}

impl TlsFiles {
    pub(super) fn load(&self, variables: Variables) -> Result<TlsConfig, Failure> {
        let mut roots = webpki_root_certs::TLS_SERVER_ROOT_CERTS.to_vec();
        roots.extend(rustls_native_certs::load_native_certs().certs);
        // A variable meant for other programs may name a file that is gone; the setting may not.
        let bundles = BUNDLE_VARIABLES.iter().filter_map(|name| variables.get(name)).map(|path| variables.path(path));
        for file in bundles.filter(|path| path.is_file()).chain(self.authority.clone()) {
            roots.extend(certificates(&file)?);
        }
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but it builds without a large C library")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let identity = self.identity.as_ref().map(|(chain, key)| identity(chain, key, &provider)).transpose()?;
        let config = TlsConfig::builder().root_certs(RootCerts::from(owned(&roots))).client_cert(identity);
        Ok(config.unversioned_rustls_crypto_provider(provider).build())
    }
}

fn identity(chain_file: &Path, key_file: &Path, provider: &CryptoProvider) -> Result<ClientCert, Failure> {
    let (chain, pem) = (certificates(chain_file)?, read_text(key_file)?);
    let unfit =
        || Failure::Setup(format!("{} does not hold the PEM key of {}", key_file.display(), chain_file.display()));
    // The HTTP library takes a pair that does not fit for a bug, and panics.
    let key = PrivateKeyDer::from_pem_slice(pem.as_bytes()).map_err(|_| unfit())?;
    CertifiedKey::from_der(chain.clone(), key, provider).map_err(|_| unfit())?;
    Ok(ClientCert::new_with_certs(&owned(&chain), PrivateKey::from_pem(pem.as_bytes()).map_err(|_| unfit())?))
}

fn owned(certificates: &[CertificateDer]) -> Vec<Certificate<'static>> {
    certificates.iter().map(|certificate| Certificate::from_der(certificate).to_owned()).collect()
}

fn certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>, Failure> {
    let found: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(read_text(file)?.as_bytes()).collect();
    let found = found.ok().filter(|found| !found.is_empty());
    found.ok_or_else(|| Failure::Setup(format!("{} does not hold PEM certificates", file.display())))
}
