//! A typed rule means what it says.

use hermes_gate_policy::Verdict::{Allow, Ask, Block};
use hermes_gate_policy::{Mode, Preview, Rule, Verdict};

use crate::support::*;

const MANIFEST: &str = r#"{"scripts": {"test": "rm -rf coverage && node test/run.js", "test:push": "git push"}}"#;

fn on_branch(gate: Gate, branch: &str) -> Gate {
    gate.file("/srv/shop/.git/HEAD", &format!("ref: refs/heads/{branch}\n"))
}

#[test]
fn allowing_a_script_covers_its_ordinary_work_and_no_other_use_of_its_programs() {
    let project = manual()
        .file("/srv/shop/package.json", MANIFEST)
        .file("/srv/shop/Makefile", "check:\n\tpytest\nship:\n\tgit push\n");
    for gate in [project.clone().saving(Allow, "npm test"), project.clone().granted("npm test")] {
        gate.allows(&["npm test", "npm run test", "npm test -- cart"]).asks(&["node test/run.js", "rm -rf coverage"]);
        gate.file("/srv/shop/package.json", r#"{"scripts": {"test": "git push"}}"#).asks(&["npm test"]);
    }
    assert_eq!(project.describe(&project.offer("npm test").grant), ["`npm test`"]);
    project.clone().saving(Allow, "make check").allows(&["make check"]).asks(&["pytest", "make check ship", "make"]);
    project
        .saving(Allow, "npm run test:*")
        .allows(&["npm run test:unit"])
        .asks(&["npm run test:push", "npm run build"]);
}

#[test]
fn allowing_an_interpreter_covers_ordinary_work_alone() {
    let gate = manual().file("/srv/shop/a.sh", "mkdir out\n").file("/srv/shop/b.sh", "git push\nfrobnicate\n");
    gate.clone().saving(Allow, "bash").allows(&["bash a.sh"]).asks(&["bash b.sh", "bash -c 'mkdir out'", "bash"]);
    gate.saving(Allow, "python3").allows(&["python3 a.py"]).asks(&["python3 -c 'print(1)'", "python3"]);
}

#[test]
fn typed_operands_and_options_count_in_an_allow_rule() {
    auto().saving(Allow, "git push origin feature").allows(&["git push -u origin feature"]).asks(&[
        "git push origin main",
        "git push origin feature main",
        "git push origin feature:main",
        "git push -f origin feature",
        "git push",
        "git push origin $BRANCH",
        "git -C ../other push origin feature",
        "sudo git push origin feature",
    ]);
    auto()
        .saving(Allow, "git push origin fix/*")
        .allows(&["git push origin fix/a"])
        .asks(&["git push origin fix/a:main", "git push origin main"]);
    auto().saving(Allow, "git push").allows(&["git push origin main"]).asks(&["git push https://b.example/a.git"]);
    auto().saving(Allow, "rm -rf examples/old").allows(&["rm -fr ./examples/old/"]).asks(&[
        "rm -rf lib",
        "rm -rf examples/old lib",
        "cd lib && rm -rf examples/old",
    ]);
    auto().saving(Allow, "rm -rf").allows(&["rm -rf lib"]).asks(&["rm -rf ~/lib", "rm -rf .", "rm -rf .git"]);
    auto().saving(Allow, "rm").asks(&["rm -rf lib"]);
    auto().saving(Allow, "kubectl apply -f dev.yaml").allows(&["kubectl apply -f dev.yaml"]).asks(&[
        "kubectl apply -f live.yaml",
        "kubectl apply -f dev.yaml -f live.yaml",
        "kubectl apply -f dev.yaml --context=live",
    ]);
    auto().saving(Allow, "sudo apt-get update").allows(&["sudo apt-get update"]).asks(&["sudo apt-get install a"]);
    auto().saving(Allow, "frobnicate build *").allows(&["frobnicate build a b"]).asks(&["frobnicate wipe"]);
    manual().saving(Allow, "git").allows(&["git status", "git commit -m a"]).asks(&["git push", "git reset --hard"]);
    manual().saving(Allow, "cat").allows(&["cat a"]).asks(&["cat a > b", "cat .env", "cat ~/diary.txt"]);
    auto().saving(Allow, "cat .env").allows(&["cat .env"]).asks(&["cat .env.production", "head .env"]);
}

#[test]
fn typed_operands_and_options_count_in_a_denial_however_it_is_spelled() {
    let gate = auto().saving(Block, "git push origin main");
    gate.blocks(&[
        "git push -u origin main",
        "git push origin HEAD:main",
        "sh -c 'git push origin a main'",
        "git push --all",
    ]);
    gate.blocks(&["git push origin $BRANCH", "git push"]).asks(&["git push origin feature"]);
    on_branch(gate.clone(), "main").blocks(&["git push", "git push origin HEAD"]);
    on_branch(gate, "feature").asks(&["git push"]).blocks(&["git switch main && git push", "cd other && git push"]);
    auto().saving(Block, "git push * main").blocks(&["git push upstream main"]).asks(&["git push upstream a"]);
    auto()
        .saving(Block, "rm -rf")
        .blocks(&["rm -rf dist", "rm -R --force src", "rm -r src", "/bin/rm -fr a"])
        .allows(&["rm a.txt", "rm -f a.txt"]);
    auto()
        .saving(Block, "rm -rf lib")
        .blocks(&["rm -rf ./lib/", "cd src && rm -rf ../lib", "rm -rf l*", "rm -rf /srv/shop"])
        .allows(&["rm -rf dist"]);
    auto().saving(Block, "rm -rf /").allows(&["rm -rf dist"]).blocks(&["rm -rf /"]);
    auto()
        .saving(Block, "git push --force")
        .blocks(&["git push origin +a", "git push --force-with-lease"])
        .asks(&["git push"]);
    auto()
        .saving(Block, "git commit --no-verify")
        .blocks(&["git commit -m a --no-verify", "git commit -nm a"])
        .allows(&["git commit -m a"]);
    auto().saving(Block, "git push").blocks(&["git subtree push -P a origin a"]);
    auto()
        .saving(Block, "terraform apply -auto-approve")
        .blocks(&["terraform apply --auto-approve"])
        .asks(&["terraform apply"]);
    auto().saving(Block, "frobnicate --env=live").blocks(&["frobnicate --env live"]).asks(&["frobnicate --env dev"]);
    auto().saving(Block, "npm publish").asks(&["cargo publish"]);
    auto().saving(Block, "make seed").blocks(&["make build seed"]).allows(&["make build"]);
    auto().saving(Block, "./reset.sh").blocks(&["bash reset.sh", "/srv/shop/reset.sh"]);
    auto()
        .saving(Block, "npm install left-pad")
        .blocks(&["pnpm add left-pad", "npm i a left-pad@2"])
        .allows(&["npm i a"]);
    auto()
        .saving(Block, "curl * | sh")
        .blocks(&["wget -O- https://a.example/a | bash"])
        .allows(&["curl https://a.example/"]);
}

#[test]
fn denying_a_wrapper_denies_all_that_runs_through_it() {
    let gate = gate(Mode::Yolo).file("/srv/shop/go.sh", "sudo make install\n");
    gate.clone()
        .saving(Block, "sudo")
        .blocks(&["sudo ls", "env sudo -u a id", "/usr/bin/sudo true", "sh -c 'sudo reboot'", "sh go.sh", "sudo -i"])
        .allows(&["ls", "echo sudo"]);
    gate.clone().saving(Block, "xargs").blocks(&["ls | xargs cat"]).allows(&["cat a"]);
    gate.clone().saving(Block, "npx").blocks(&["npx eslint ."]).allows(&["eslint ."]);
    gate.clone().saving(Block, "python3").blocks(&["python a.py", "python3 -c 'print(1)'", "python3 -m pytest"]);
    gate.saving(Block, "sudo rm").blocks(&["sudo rm a"]).allows(&["rm a", "sudo ls"]);
}

#[test]
fn a_place_or_host_is_covered_by_whichever_tool_or_program() {
    auto().saving(Allow, "delete examples/old").allows(&["rm -rf examples/old"]).asks(&["rm -rf examples"]);
    manual().saving(Allow, "read docs").allows(&["cat docs/a.md", "read_file docs/a.md"]).asks(&["cat a.md"]);
    manual()
        .saving(Allow, "fetch *.example.com")
        .allows(&["curl https://docs.example.com/"])
        .asks(&["curl https://example.com.b.example/", "curl -d a https://docs.example.com/"]);
    auto()
        .file("/srv/shop/db/1.sql", "")
        .saving(Block, "edit *.sql")
        .blocks(&["write_file a.sql", "write_file db/x/A.SQL", "rm -rf db", "sed -i s/a/b/ db/*"])
        .allows(&["write_file a.py", "cat db/1.sql", "rm -rf dist"]);
    auto()
        .saving(Block, "tool mcp__crm__*")
        .blocks(&[r#"mcp_crm_get_deal {"id": 1}"#])
        .allows(&[r#"mcp__wiki__get_page {"id": 1}"#]);
    auto()
        .saving(Block, "fetch b.example")
        .blocks(&["git push https://b.example/a.git", "git push git@b.example:a.git"]);
    // The repository's own link must not carry the rule out of it.
    auto().link("/srv/shop/out", "/home/ada").saving(Allow, "edit out").asks(&["write_file out/notes.txt"]);
}

#[test]
fn a_relative_path_is_taken_from_each_root() {
    Gate { roots: vec!["/srv/shop", "/srv/ledger"], ..auto() }
        .saving(Block, "edit db")
        .blocks(&["write_file db/a", "write_file /srv/ledger/db/a"])
        .allows(&["write_file /srv/ledger/a"]);
}

#[test]
fn only_the_exact_request_answers_an_ask_rule_with_arguments() {
    let gate = manual().granted("npm install a").saving(Ask, "npm install -D");
    gate.allows(&["npm install b"]).asks(&["npm install -D b"]);
    gate.granted("npm install -D b").allows(&["npm install -D b"]).asks(&["npm install -D c"]);
}

#[test]
fn a_grant_for_what_destroys_or_leaves_the_machine_is_bound_to_its_target() {
    auto().granted("rm -rf examples/old").allows(&["rm -rf examples/old/a"]).asks(&["rm -rf lib", "rm -rf examples"]);
    let gate = auto().file("/srv/shop/.git/refs/remotes/origin/HEAD", "ref: refs/remotes/origin/edge\n");
    let gate = on_branch(gate, "feat").granted("git push -u origin feat");
    gate.allows(&["git push origin fix/b", "git push", "cd /srv/shop && git push origin HEAD"]).asks(&[
        "git push origin main",
        "git push origin edge",
        "git push origin feat:release/2",
        "git push origin v1.2.0",
        "git push upstream feat",
        "git push --tags",
        "git push -f origin feat",
        "git checkout main && git push",
    ]);
    on_branch(gate, "main").asks(&["git push"]);
    auto().granted("git push -f origin a").allows(&["git push -f origin a"]).asks(&["git push -f origin b"]);
    auto().granted("sudo git push origin a").asks(&["sudo git push origin main"]);
    auto().granted("kubectl delete pod a").allows(&["kubectl delete pod a"]).asks(&["kubectl delete pod b"]);
    auto().granted("git checkout -- a.ts").asks(&["git checkout -- b.ts", "git checkout -- ."]);
    auto()
        .granted("gh pr comment 7 --body 'Looks good'")
        .allows(&["gh pr comment 7 --body 'One more thing'"])
        .asks(&["gh pr comment 8 --body 'Looks good'"]);
}

#[test]
fn a_text_that_is_no_rule_is_refused_with_the_nearest_form() {
    for (verdict, text, cause) in [
        (Allow, "", "Type a command"),
        (Allow, "edit", "needs something after it"),
        (Allow, "tool write_file", "`edit PATH`"),
        (Allow, "python3 -c 'print(1)'", "from its own card"),
        (Allow, "sudo", "`sudo make test`"),
        (Allow, "X=1", "names no program"),
        (Allow, "npm ci && npm test", "`npm ci` or `npm test`"),
        (Allow, "read /data/ghp_0123456789abcdefABCDEF0123456789abcd", "can't hold a secret"),
        (Block, "Bash(git push:*)", "Type `git push *`"),
        (Block, "git push:*", "Type `git push *`"),
        (Block, "Read(./.env)", "Type `read ./.env`"),
        (Allow, "STAGE=dev npm run deploy", "Type `npm run deploy`"),
        (Block, "write docs", "Type `edit docs`"),
        (Block, ".env", "`read .env`"),
        (Block, "https://a.example/b", "Type `fetch a.example`"),
        (Block, "fetch https://a.example/b", "Type `fetch a.example`"),
        (Block, "rm -rf $DIR", "Put `*` in its place"),
    ] {
        let error = auto().with(|it| Rule::parse(text, verdict, it.context)).expect_err(text).to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn a_rule_is_the_same_however_it_was_pasted() {
    let parse = |text| auto().with(|it| Rule::parse(text, Block, it.context)).unwrap();
    for text in ["`git push --force`", "$ git push --force", " “git push –force” ", "git\u{a0}push --force\r\n"] {
        assert_eq!(parse(text), parse("git push --force"), "{text}");
    }
}

#[test]
fn every_form_has_a_preview_with_a_match_and_a_miss() {
    let texts = [
        "npm test",
        "git",
        "git push origin feature",
        "git push origin fix/*",
        "rm -rf",
        "git push --force",
        "frobnicate a",
        "read docs",
        "edit .",
        "edit *.sql",
        "delete ~/old",
        "fetch example.com",
        "tool mcp__crm__*",
        "tool mcp__mail__send_email to bo@example.com",
    ];
    let preview =
        |text, verdict: Verdict| auto().with(|it| Preview::of(&Rule::parse(text, verdict, it.context).unwrap(), it));
    for (text, verdict) in texts.into_iter().flat_map(|text| [(text, Allow), (text, Ask), (text, Block)]) {
        let Preview { matches, misses, .. } = preview(text, verdict);
        assert!(matches.is_some() && misses.is_some(), "{verdict:?} {text}: {matches:?}, {misses:?}");
    }
    let Preview { covers, matches, misses } = preview("git push origin feature", Allow);
    assert_eq!(
        covers,
        "Allows `git push origin feature`, with these operands and no others. A last `*` would allow more."
    );
    assert_eq!((matches.unwrap(), misses.unwrap()), ("git push origin feature".into(), "git push origin other".into()));
    assert!(preview("gti push", Block).covers.contains("doesn't know `gti`"));
}
