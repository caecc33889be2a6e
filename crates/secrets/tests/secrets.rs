use autogate_secrets::{Kind, find, is_secret_name, issued_in, redact};

/// Joined to its prefix at run time, so that no scanner takes this file for a leak.
const RANDOM: &str = "q7Lm2Zx9Rt4Vb8Nc1Kd6Hs3Jw5Pf0GyUaEi";

fn kinds(text: &str) -> Vec<Kind> {
    find(&text.replace('§', RANDOM)).map(|secret| secret.kind).collect()
}

#[test]
fn finds_live_credentials() {
    for (text, kind) in [
        ("echo ghp_§", Kind::Token("GitHub token")),
        ("TOKEN=${T:-ghp_§}", Kind::Token("GitHub token")),
        ("API_KEY=sk-ant-api03-§", Kind::Token("model provider key")),
        ("KEY_PEM_SECRET=\"-----BEGIN RSA PRIVATE KEY-----\n§§\n-----END RSA PRIVATE KEY-----\"", Kind::PrivateKey),
        ("é some_name_of_more_than_twenty_letters = \"a\\nSG.§.§\"", Kind::Token("SendGrid key")),
        ("eyJ§.eyJ§.§", Kind::Jwt),
        ("psql postgres://app:§@db.internal/app", Kind::UrlPassword),
        ("curl -H 'Authorization: Bearer §'", Kind::Authorization),
        (r#"{"clientSecret": "§"}"#, Kind::NamedValue),
        ("  db_password: §\r\n", Kind::NamedValue),
        ("deploy --api-key §", Kind::NamedValue),
    ] {
        assert_eq!(kinds(text), [kind], "{text}");
        let issuer = if let Kind::Token(name) = kind { Some(name) } else { None };
        assert_eq!(issued_in(&text.replace('§', RANDOM)), issuer, "{text}");
        assert!(!redact(&text.replace('§', RANDOM)).contains(RANDOM), "{text}");
    }
}

#[test]
fn passes_over_what_only_stands_for_one() {
    for text in [
        "API_KEY=$OPENAI_API_KEY",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "const apiKey = process.env.S3_API_KEY",
        "password = hash_password(user.password2)",
        "API_KEY=your-api-key-goes-here",
        "API_KEY=test_§",
        "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
        "password_hash = '§'",
        "integrity: sha512-§",
        "postgres://postgres:postgres@db/app",
        "grep -- '-----BEGIN RSA PRIVATE KEY-----' /srv/app/releases/current/config/certificates/live",
        "npm_config_registry_of_this_project=1",
        "public_key = '§'",
    ] {
        assert_eq!(kinds(text), [], "{text}");
    }
}

#[test]
fn redacts_weak_passwords_too() {
    for text in [
        "PGPASSWORD=§ psql",
        "tool --password '§' run",
        "mysql -uroot -p§ app",
        "sshpass -p § ssh host",
        "curl -u me:§ https://host",
        "redis://:§@localhost",
        r#"-d "{\"password\":\"§\"}""#,
        "aws configure set aws_secret_access_key §",
    ] {
        assert_eq!(redact(&text.replace('§', "hunter2")), text.replace('§', "[redacted]"));
    }
    for text in ["mkdir -p src", "TOKEN=$(cat t) make", "docker run -u 1:1 x", "docker login --password-stdin"] {
        assert_eq!(redact(text), text);
    }
}

#[test]
fn knows_secret_names() {
    for name in ["GITHUB_TOKEN", "PGPASSWORD", "SECRET_KEY_BASE", "stripeApiKey", "MYSQL_PWD", "--client-secret"] {
        assert!(is_secret_name(name), "{name}");
    }
    for name in ["PWD", "key", "TOKEN_FILE", "max_tokens", "SSH_AUTH_SOCK", "PUBLIC_KEY", "bypass", ""] {
        assert!(!is_secret_name(name), "{name}");
    }
}

#[test]
fn spans_are_ordered_and_whole_in_any_mix_of_pieces() {
    let pieces = [
        "token",
        "=",
        ":",
        "\"",
        "'",
        "\\",
        " ",
        "é",
        "://",
        "@",
        "-u",
        "-p",
        "mysql",
        "ghp_",
        RANDOM,
        "\n",
        "SG.",
        "-----BEGIN PRIVATE KEY-----",
        "Authorization",
        "Bearer",
        "-",
    ];
    let mut seed = 1_usize;
    for _ in 0..5000 {
        let pick = |_| {
            seed = seed.wrapping_mul(1_103_515_245).wrapping_add(12_345);
            pieces[(seed >> 16) % pieces.len()]
        };
        let text: String = (0..12).map(pick).collect();
        let mut end = 0;
        for secret in find(&text) {
            assert!(secret.span.start >= end && text.get(secret.span.clone()).is_some(), "{text:?}");
            end = secret.span.end;
        }
        assert!(end == 0 || redact(&text) != text, "{text:?}");
    }
}
