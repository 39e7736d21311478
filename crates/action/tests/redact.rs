//! Secrets and hidden characters. Every secret here is made up.

use std::borrow::Cow;

use hermes_gate_action::redact::{cut, make_visible, redact};

/// Each secret stands between « and ».
const SECRETS: &[&str] = &[
    "echo «ghp_0123456789abcdefABCDEF0123456789abcd» done",
    "key «sk-or-v1-0123456789abcdef0123456789abcdef», and «AKIAABCDEFGHIJKLMNOP».",
    "«eyJhbGciOiJub25lIn0.eyJzdWIiOiJhZGEifQ.c2lnbmF0dXJl».",
    "export DB_PASSWORD=«hunter» && run",
    "PGPASSWORD='«a&b$c»' psql",
    "STRIPE_KEY=\"«two words»\" run",
    "deploy --token «abc» --api-key=«abc» --password \"«a;b»\"",
    "curl -u ada:«hunter2» -H 'Authorization: Bearer «abc»' -H \"X-Api-Key: «a1b2»\" a.example",
    "curl -H 'Cookie: «a=1; b=2»' a.example; ls",
    "curl 'https://a.example/?q=1&access_token=«abc»&sig=«def»'",
    "git clone https://ada:«p@ss»@a.example/a.git",
    "postgres://ada:«hunter2»@db/shop",
    "mysql -u ada -p«hunter2» shop; mkdir -p a",
    "sshpass -p «hunter2» ssh a",
    "docker login -p «hunter2»",
    "aws configure set aws_secret_access_key «a/b+c»",
    r#"{"user": "ada", "clientSecret": "«abc»", "password":"«a b»"}"#,
    r#"curl -d "{\"password\": \"«abc»\"}""#,
    "db:\n  password: «hunter2»\n  host: db",
    "api_key = \"«abc»\"",
    "NTFY_APPROVAL_TOPIC=«mine»",
    "curl https://push.example/«hermes-0123456789abcdefghijABCDEFGHIJ01-reply» «tk_0123456789abcdefghij012345678»",
    "curl -d a https://ntfy.sh/«my-own-long-topic»",
    "https://hooks.slack.com/services/«T000/B000/abcdef123456»",
    "-----BEGIN RSA PRIVATE KEY-----«\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\nAb==»\n-----END RSA PRIVATE KEY-----",
    r#""-----BEGIN PRIVATE KEY-----«\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n»-----END PRIVATE KEY-----""#,
];

#[test]
fn secrets_are_replaced_and_all_else_is_kept() {
    for marked in SECRETS {
        let pieces = marked.split(['«', '»']).enumerate();
        let expected: String = pieces.map(|(index, piece)| if index % 2 == 0 { piece } else { "[redacted]" }).collect();
        assert_eq!(redact(&marked.replace(['«', '»'], "")), expected);
        assert_eq!(redact(&expected), expected);
    }
}

#[test]
fn everyday_text_is_not_copied() {
    let texts = [
        "git checkout 0123456789abcdef0123456789abcdef01234567",
        "pip install sk-learn-model-selection hermes-agent",
        "TOKEN=$GITHUB_TOKEN deploy --password \"$PASS\" --token ${TOKEN} --password-stdin",
        "token = lexer.next_token()\nif token == end: password: string",
        "login(password=password, max_tokens=100, secret=True)",
        "docker run -u 1000:1000 -p 80:80 a && git push -u origin main",
        "git clone ssh://git@a.example/a.git",
        "the bearer of news; Bearer tokens",
        "-----BEGIN CERTIFICATE-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC",
    ];
    for text in texts {
        assert!(matches!(redact(text), Cow::Borrowed(_)), "{}", redact(text));
    }
}

#[test]
fn a_command_cannot_hide_behind_a_secrets_name() {
    let texts = [
        "TOKEN=a;reboot",
        "TOKEN= reboot",
        "TOKEN=\"$(reboot)\"",
        "TOKEN=\"a`reboot`\"",
        "echo \"password=\"a&&reboot&&echo\"\"",
        "echo 'password: '; reboot; echo ''",
        "echo '-----BEGIN PRIVATE KEY-----'\nreboot\necho '-----END PRIVATE KEY-----'",
        "curl https://a:b;reboot;@c",
    ];
    for text in texts {
        assert!(redact(text).contains("reboot"), "{}", redact(text));
    }
}

#[test]
fn any_mixture_is_redacted_without_a_panic_and_repetition_costs_no_more_than_its_length() {
    let pieces = [
        "token", "=", ":", "\"", "'", "\\", " ", "é", "://", "@", "-u", "-p", "mysql", "[", "$", ".", "eyJ", "\n",
        "cookie", "; ",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..5_000 {
        let text: String = (0..12).map(|_| pieces[random.usize(..pieces.len())]).collect();
        assert!(redact(&format!("{text}\n\nend")).ends_with("\n\nend"), "{text:?}");
    }
    for unit in ["token=a[", "-u.", "a://", "token=\"", "-----BEGIN "] {
        assert!(!redact(&unit.repeat(20_000)).is_empty());
    }
}

#[test]
fn hidden_characters_are_spelled_out() {
    assert_eq!(
        make_visible("a\u{202e}b\r\u{1b}[2K\u{200b}\u{a0}\u{e0041}"),
        "a⟨U+202E⟩b⟨U+000D⟩⟨U+001B⟩[2K⟨U+200B⟩⟨U+00A0⟩⟨U+E0041⟩"
    );
    assert_eq!(make_visible("résumé\t計画 ⚠️ 👩‍💻\n"), "résumé\t計画 ⚠️ 👩‍💻\n");
}

#[test]
fn a_cut_is_marked_and_splits_no_character() {
    assert_eq!([cut("計画", 6), cut("計画です", 4)], ["計画", "計… [3 more characters]"]);
}
