//! Secrets and hidden characters. Every secret here is made up.

use std::borrow::Cow;

use hermes_gate_action::Call;
use hermes_gate_action::redact::{Redacted, Secrets, cut, make_visible, redact};
use serde_json::json;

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
    "-----BEGIN RSA PRIVATE KEY-----\n«MIIEvQIBADANBgkqhkiG9w0BAQEFAASC»\n«Ab==»\n-----END RSA PRIVATE KEY-----",
    r#""-----BEGIN PRIVATE KEY-----\n«MIIEvQIBADANBgkqhkiG9w0BAQEFAASC»\n-----END PRIVATE KEY-----""#,
    "   1|-----BEGIN PRIVATE KEY-----\n   2|«MIIEvQIBADANBgkqhkiG9w0BAQEFAASC»\n   3|«Ab==»\n   4|-----END PRIVATE KEY-----",
    "  27|«MIIEvQIBADANBgkqhkiG9w0BAQEFAASC»\n  28|-----END EC PRIVATE KEY-----",
    "\u{1b}[32m«ghp_0123456789\u{1b}[1;31mabcdefABCDEF0123456789abcd»\u{1b}[0m and \u{1b}[1mTOKEN\u{1b}[0m=«abc»",
    r#"{"output": "ok\n«ghp_0123456789abcdefABCDEF0123456789abcd»"}"#,
    "«dp.pt.0123456789abcdefABCDEF0123456789abcdefABCDE» «abc1Q~0123456789abcdefABCDEF0123456789»",
    "my API key is «k7Qw92xLp0», and the password for staging is `«hunter2»`.",
    "Use «k7Qw92xLp0» as the password. **API key:** `«k7Qw92xLp0»`",
    "smtp.login('ada', '«k7Qw92xLp0»'); PASSWORD = N'«hunter»'; Pwd=«hunter»;",
    "password: |\n  «hunter2»",
    "My password is «swordfish»",
    "use token «9f8a7b6c5d4e3f2a1b0c» for that",
    "machine a.example login ada password «hunter2»",
    "redis-cli -h db -p 6379 -a «hunter» ping && mongosh -u ada -p «hunter» && sqlcmd -U sa -P '«a;b»'",
    "az login -u ada -p «hunter»; vercel login -t «hunter»; twine upload -u ada -p «hunter» dist/*",
    "docker login \\\n  -u ada \\\n  -p «hunter» a.example",
    "P=«hunter»; docker login -p \"$P\"",
    r#"run(["docker", "login", "-p", "«hunter»"])"#,
    "ssh a 'mysql -p«hunter» shop'",
    "gh secret set DEPLOY --body «hunter»",
    "kubectl create secret generic db --from-literal=url=«hunter»",
    "fly secrets set A=«one» B=«two»",
    "npm config set //a.example/:_authToken «hunter»",
    "echo «hunter» | sudo -S ls; printf '%s' \"«hunter»\" | docker login --password-stdin",
    "sudo -S ls <<< «hunter»",
    "psql -c \"ALTER USER ada WITH PASSWORD '«hunter»'\"; CREATE USER ada IDENTIFIED BY '«hunter»';",
    "const apiKey: string = \"«hunter»\";\nvar password string = \"«hunter»\"",
    "<password>«hunter»</password> <add key=\"ClearTextPassword\" value=\"«hunter»\" />",
    "- name: DB_PASSWORD\n  value: «hunter»\n",
    "db:\n  password: «swordfish»\n",
    "define('DB_PASSWORD', '«hunter»');",
    "ENV API_TOKEN «hunter»",
    "stripeKey = '«9f8a7b6c5d4e3f2a1b0c»'",
    "cat > .env <<'EOF'\nMAILER=«hunter»\nexport DSN=\"«a b»\"\nEOF\nA=1 run",
    "cat <<EOF | tee -a web/.env.local\nMAILER=«hunter»\nEOF",
    "echo 'MAILER=«hunter»' >> .env && A=1 run",
    "sed -i 's/^MAILER=.*/MAILER=«hunter»/' .env && A=1 run",
    r#"sed -i -e "s|DSN=«old»|DSN=\"«a/b+c»\"|" -e 's/DEBUG=.*/DEBUG=true/' web/.env.local"#,
    "PGPASSWORD='«salt & pepper; 9»' psql && deploy --password \"«a&b c»\"",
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
        "psql -p 5432 && redis-cli -p 6379 && mysql -p shop && echo done | sudo tee a.txt",
        "The password is wrong, the token is in src/auth2.ts, and the API key is missing. Set password rules.",
        "sed -i 's/PORT=3000/PORT=4000/' .env.example Makefile",
        "cat > .env.example <<EOF\nPORT=3000\nEOF",
        "fields = ['token', 'secret']; cacheKey = 'user-profile-settings'; SKIP_DATABASE_MIGRATIONS_ON_STARTUP_2",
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
        "eval TOKEN='a b; reboot'",
        "sed -i s/a/b/ A=1;reboot .env",
        "TOKEN=\"$(reboot)\"",
        "TOKEN=\"a`reboot`\"",
        "echo \"password=\"a&&reboot&&echo\"\"",
        "echo 'password: '; reboot; echo ''",
        "echo '-----BEGIN PRIVATE KEY-----'\nreboot\necho '-----END PRIVATE KEY-----'",
        "curl https://a:b;reboot;@c",
        "echo \"docker login -p \"; reboot; echo \"\"",
        "docker login -p \"$(reboot)\"",
        "echo password: `reboot`",
        "echo password: |\n  reboot",
        "echo a; reboot | sudo -S ls",
        "cat > .env <<E\nA=$(reboot)\nE\nreboot",
    ];
    for text in texts {
        assert!(redact(text).contains("reboot"), "{}", redact(text));
    }
}

#[test]
fn any_mixture_is_redacted_without_a_panic_and_repetition_costs_no_more_than_its_length() {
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
        "[",
        "$",
        ".",
        "eyJ",
        "\n",
        "cookie",
        "; ",
        "> .env",
        "<<",
        "echo ",
        "sudo -S",
        "\u{1b}[1m",
        " is ",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..5_000 {
        let text: String = (0..12).map(|_| pieces[random.usize(..pieces.len())]).collect();
        assert!(redact(&format!("{text}\n\nend")).ends_with("\n\nend") || text.contains("<<"), "{text:?}");
    }
    for unit in [
        "token=a[",
        "-u.",
        "a://",
        "token=\"",
        "-----BEGIN PRIVATE KEY",
        "sudo -S ",
        ">.env ",
        "sed A=",
        "sl.",
        "key is ",
    ] {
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

#[test]
fn a_calls_secrets_are_kept_out_of_any_text_even_where_they_are_cut_short() {
    let secrets = Secrets::of(&Call::terminal("docker login -p Tr0ub4dor-and-three && PASSWORD=rm run"));
    assert_eq!(
        &*secrets.scrub("for tr0ub4dor-and-three, `x Tr0ub4d…` and rm"),
        "for [redacted], `x [redacted]…` and rm"
    );
}

#[test]
fn a_redacted_call_holds_neither_typed_input_nor_arguments_that_are_named_as_secrets() {
    let redacted = |tool: &str, args: serde_json::Value| {
        json!(Call { tool: tool.into(), args: args.as_object().cloned().unwrap_or_default() }.redacted().args)
    };
    assert_eq!(
        redacted("process_manage", json!({"action": "submit", "data": "submit 4711"})),
        json!({"action": "submit", "data": "[redacted]"})
    );
    assert_eq!(
        redacted("mcp__crm__login", json!({"user": {"password": "hunter", "pin_token": 4711}, "note": "as hunter"})),
        json!({"user": {"password": "[redacted]", "pin_token": "[redacted]"}, "note": "as [redacted]"})
    );
}

#[test]
fn text_from_outside_becomes_redacted_text_only_by_redaction() {
    let read: Result<Redacted, _> = serde_json::from_str("\"TOKEN=abc\"");
    assert_eq!(read.ok().as_deref(), Some("TOKEN=[redacted]"));
}
