//! Credentials that their own shape gives away.

use crate::scan::{is_word_byte, run};

/// The prefixes of one issuer, the least length of what follows, and the credential's name.
const ISSUERS: &[(&[&str], usize, &str)] = &[
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 20, "GitHub token"),
    (&["glpat-", "glrt-", "gldt-", "glptt-"], 20, "GitLab token"),
    (&["AKIA", "ASIA"], 16, "AWS access key"),
    (&["AIza", "GOCSPX-", "ya29."], 24, "Google credential"),
    (&["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-"], 16, "Slack token"),
    (&["sk_live_", "rk_live_", "whsec_"], 16, "Stripe key"),
    (&["sk-", "gsk_", "xai-", "pplx-", "r8_"], 20, "model provider key"),
    (&["npm_", "pypi-", "rubygems_", "dckr_pat_"], 26, "package registry token"),
    (&["hf_"], 30, "Hugging Face token"),
    (&["SG."], 20, "SendGrid key"),
    (&["dop_v1_", "doo_v1_"], 40, "DigitalOcean token"),
    (&["shpat_", "shpss_"], 30, "Shopify token"),
    (&["hvs.", "hvb."], 24, "Vault token"),
    (&["sbp_", "sb_secret_"], 20, "Supabase token"),
    (&["lin_api_", "ntn_", "ATATT", "dapi", "sntrys_", "glsa_", "tskey-", "PMAK-", "nfp_"], 30, "API token"),
    (
        &["sq0atp-", "sq0csp-", "pscale_pw_", "pscale_tkn_", "figd_", "dp.st.", "dp.pt.", "xkeysib-", "phx_"],
        22,
        "API token",
    ),
    (&["NRAK-", "pul-", "rnd_", "nvapi-", "tvly-", "pcsk_", "lsv2_", "sntryu_", "fo1_", "cfat_"], 24, "API token"),
    (&["AGE-SECRET-KEY-"], 40, "age private key"),
];
/// Spares ordinary words the table.
pub(crate) const SHORTEST_TOKEN: usize = 20;
/// Below this many characters of base64, a key block is only being talked about.
const LEAST_KEY_BODY: usize = 40;
/// Room for a block's headers and its first line.
const KEY_OPENING_BYTES: usize = 300;

/// The name, prefix length and whole length of the issued token that starts `text`.
pub(crate) fn issued(text: &str) -> Option<(&'static str, usize, usize)> {
    if !text.as_bytes().get(..SHORTEST_TOKEN)?.iter().all(|&byte| is_word_byte(byte) || byte == b'.') {
        return None;
    }
    let starts_alike = |prefix: &&&str| prefix.as_bytes().first_chunk::<2>() == text.as_bytes().first_chunk();
    ISSUERS.iter().find_map(|&(prefixes, least, name)| {
        let body = prefixes.iter().filter(starts_alike).find_map(|prefix| text.strip_prefix(prefix))?;
        let prefix = text.len() - body.len();
        let is_dotted = text[..prefix].ends_with('.');
        let length = run(body, |byte| is_word_byte(byte) || is_dotted && byte == b'.');
        (length >= least && !reads_as_words(&body[..length])).then_some((name, prefix, prefix + length))
    })
}

/// Tells `npm_config_registry_of_this_project` from a token.
fn reads_as_words(body: &str) -> bool {
    body.split(['-', '_', '.']).all(|part| part.len() < 12 || part.bytes().all(|byte| byte.is_ascii_lowercase()))
}

/// The length of the signed JSON web token that starts `text`.
pub(crate) fn jwt(text: &str) -> Option<usize> {
    let header = text.strip_prefix("eyJ")?;
    let claims = header[run(header, is_word_byte)..].strip_prefix(".eyJ")?;
    let signature = claims[run(claims, is_word_byte)..].strip_prefix('.')?;
    let length = run(signature, is_word_byte);
    (length >= 16).then_some(text.len() - signature.len() + length)
}

/// The length of the private key block that starts `text`, which may be cut short or have escaped line ends.
pub(crate) fn private_key(text: &str) -> Option<usize> {
    let label = text.strip_prefix("-----BEGIN ")?;
    let (label, rest) = label.split_at(run(label, |byte| byte.is_ascii_alphanumeric() || byte == b' '));
    let rest = rest.strip_prefix("-----").filter(|_| label.contains("PRIVATE KEY"))?;
    let end = rest.find("-----").unwrap_or(rest.len());
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=');
    let is_key_line = |line: &str| {
        line.len() >= LEAST_KEY_BODY && line.bytes().filter(u8::is_ascii_uppercase).count() * 4 >= LEAST_KEY_BODY
    };
    let has_body =
        rest[..rest.floor_char_boundary(end.min(KEY_OPENING_BYTES))].split(|c| !is_base64(c)).any(is_key_line);
    has_body.then_some(text.len() - rest.len() + end)
}
