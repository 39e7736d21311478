//! `rules`, `mode` and `check` on a real disk.
#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

struct Home(TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        for folder in ["shop/api", "shop/.git", "other", ".hermes/profiles/ci"] {
            fs::create_dir_all(home.0.path().join(folder)).unwrap();
        }
        home
    }

    fn put(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(path), bytes).unwrap();
    }

    /// The exit code, and all that was printed.
    fn run(&self, folder: &str, args: &[&str]) -> (i32, String) {
        let mut gate = Command::new(env!("CARGO_BIN_EXE_hermes-gate"));
        let output = gate.env_clear().env("HOME", self.0.path()).current_dir(self.0.path().join(folder)).args(args);
        let output = output.output().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }
}

#[test]
fn a_saved_rule_holds_in_its_workspace_and_profile_until_it_is_removed() {
    let home = Home::new();
    let checks = |command| {
        [("shop", "default"), ("shop/api", "default"), ("other", "default"), ("shop", "ci")]
            .map(|(folder, profile)| home.run(folder, &["check", "--profile", profile, command]).0)
    };
    assert_eq!(home.run("shop", &["rules", "add", "allow", "npm test", "--dry-run"]).0, 0);
    assert_eq!(checks("npm test"), [2, 2, 2, 2]);
    home.run("shop", &["rules", "add", "allow", "npm", "test"]);
    home.run("shop", &["rules", "add", "deny", "edit db", "--everywhere"]);
    assert_eq!((checks("npm test"), checks("touch db/a")), ([0, 0, 2, 2], [3, 3, 3, 2]));

    let listed: Value = serde_json::from_str(&home.run("shop", &["rules", "--json"]).1).unwrap();
    assert_eq!(home.run("shop", &["rules", "remove", listed["saved"][0]["id"].as_str().unwrap()]).0, 0);
    assert_eq!(checks("npm test"), [2, 2, 2, 2]);
    assert_eq!(home.run("shop", &["rules", "remove", "npm test"]).0, 1);
}

#[test]
fn rules_test_fails_on_a_wrong_example_and_on_a_broken_file() {
    let home = Home::new();
    home.put(
        "shop/.hermes-gate.yaml",
        "rules: {deny: [sudo]}\nexamples:\n- {command: sudo ls, verdict: deny}\n- {command: git push, verdict: deny}\n",
    );
    let (code, text) = home.run("other", &["rules", "test", "../shop/.hermes-gate.yaml"]);
    assert!(code == 1 && text.contains(".hermes-gate.yaml:4: `git push`: expected deny, got ask"), "{text}");
    home.run("shop", &["rules", "add", "deny", "git push", "--repository"]);
    assert_eq!(home.run("shop/api", &["rules", "test"]), (0, "Examples: 2 passed, 0 failed.\n".into()));

    home.put("shop/.hermes-gate.yaml", b"rules:\nprotected_paths: [Vertr\xe4ge]\n");
    for command in [&["rules", "test"][..], &["rules"], &["check", "ls"]] {
        let (code, text) = home.run("shop", command);
        assert!(code != 0 && text.contains(".hermes-gate.yaml, line 2: it is not UTF-8"), "{text}");
    }
}

#[test]
#[cfg(unix)]
fn a_repositorys_file_gets_the_usual_mode_and_keeps_its_own() {
    use std::os::unix::fs::PermissionsExt;

    let home = Home::new();
    let mode = |name: &str| fs::metadata(home.0.path().join(name)).unwrap().permissions().mode() & 0o777;
    home.put("shop/usual.txt", "");
    home.run("shop", &["rules", "add", "deny", "git push", "--repository"]);
    assert_eq!(mode("shop/.hermes-gate.yaml"), mode("shop/usual.txt"));
    fs::set_permissions(home.0.path().join("shop/.hermes-gate.yaml"), fs::Permissions::from_mode(0o664)).unwrap();
    assert_eq!(home.run("shop", &["rules", "add", "deny", "sudo", "--repository"]).0, 0);
    assert_eq!(mode("shop/.hermes-gate.yaml"), 0o664);
}

#[test]
fn the_mode_is_shown_and_set_and_one_that_is_not_known_is_an_error() {
    let home = Home::new();
    assert_eq!(home.run("shop", &["mode"]), (0, "task\n".into()));
    assert_eq!(home.run("shop", &["mode", "yolo"]).0, 1);
    assert_eq!(home.run("shop", &["mode", "manual"]), (0, "manual\n".into()));
    home.put(".hermes/config.yaml", "plugins: {entries: {hermes-gate: {settings: {mode: auto}}}}");
    for command in ["mode", "doctor"] {
        let (code, text) = home.run("shop", &[command]);
        assert!(code == 1 && text.contains("\"auto\", which is not a mode"), "{text}");
    }
}
