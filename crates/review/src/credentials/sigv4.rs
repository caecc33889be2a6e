//! AWS Signature Version 4, for a POST to Bedrock.

use std::time::SystemTime;

use percent_encoding::{AsciiSet, utf8_percent_encode};
use ring::{digest, hmac};

use super::aws::Keys;
use crate::endpoint::RESERVED;
use crate::transport::Post;

const ALGORITHM: &str = "AWS4-HMAC-SHA256";
const PATH_RESERVED: &AsciiSet = &RESERVED.remove(b'/');

pub fn sign(post: &mut Post, keys: &Keys, region: &str, now: SystemTime) {
    let moment = humantime::format_rfc3339_seconds(now).to_string().replace(['-', ':'], "");
    let day = moment.split('T').next().unwrap_or_default();
    let scope = format!("{day}/{region}/bedrock/aws4_request");

    post.add_header("host", post.url.authority().map(ToString::to_string).unwrap_or_default());
    post.add_header("x-amz-date", moment.clone());
    post.headers.extend(keys.session_token.clone().map(|token| ("x-amz-security-token".into(), token)));
    post.secrets.extend(keys.session_token.clone());
    post.headers.sort();
    let names = post.headers.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(";");
    let headers: String = post.headers.iter().map(|(name, value)| format!("{name}:{value}\n")).collect();

    // Every service but S3 signs the path encoded a second time.
    let path = utf8_percent_encode(post.url.path(), PATH_RESERVED);
    let request = format!("POST\n{path}\n\n{headers}\n{names}\n{}", sha256(&post.body));
    let statement = format!("{ALGORITHM}\n{moment}\n{scope}\n{}", sha256(&request));
    let signature = scope
        .split('/')
        .chain([statement.as_str()])
        .fold(format!("AWS4{}", keys.secret_access_key).into_bytes(), |key, part| {
            hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), part.as_bytes()).as_ref().to_vec()
        });
    let (id, signature) = (&keys.access_key_id, hex(&signature));
    let value = format!("{ALGORITHM} Credential={id}/{scope}, SignedHeaders={names}, Signature={signature}");
    post.add_header("authorization", value);
}

fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex(digest::digest(&digest::SHA256, bytes.as_ref()).as_ref())
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected signatures are those that botocore 1.45 gives for the same requests.
    #[test]
    fn signatures_match_the_aws_sdk() {
        for (url, token, signature) in [
            (
                "https://bedrock-runtime.us-east-1.amazonaws.com/model/us.anthropic.claude-v1%3A0/converse",
                None,
                "a792bc033acf9cf60247ae463ac05eeddde30e5a84c696ec8cedd919099d6b46",
            ),
            (
                "http://127.0.0.1:4000/gw/model/arn%3Aaws%3Abedrock%3Aus-east-1%3A1%3Aprofile%2Fx/converse",
                Some("session/token==".into()),
                "43eaeef0f981711529fd27aab323b56ec3ef680fcfaae5e290e5e40de6a014ba",
            ),
        ] {
            let keys = Keys {
                access_key_id: "AKIDEXAMPLE".into(),
                secret_access_key: "example-secret".into(),
                session_token: token,
            };
            let mut post = Post::new(url.parse().unwrap(), "application/json", r#"{"a":1}"#);
            sign(&mut post, &keys, "us-east-1", humantime::parse_rfc3339("2026-01-02T03:04:05Z").unwrap());
            let (_, value) = post.headers.last().unwrap();
            assert!(
                value.starts_with("AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE/20260102/us-east-1/bedrock/aws4_request, ")
            );
            assert!(value.ends_with(&format!(", Signature={signature}")), "{value}");
        }
    }
}
