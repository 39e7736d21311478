//! "Always deny".

use hermes_gate_policy::Mode;

use crate::support::*;

#[test]
fn a_denial_holds_however_the_command_is_spelled_or_wrapped() {
    let gate = auto().file("/srv/shop/ship.sh", "npm test\ngit push\n").denied("git push");
    let spellings = [
        "git -C . push",
        "timeout 10 git push",
        "sh -c 'git push'",
        "/usr/bin/git pu''sh --force",
        "sudo git push",
        "sh ship.sh",
        "true && (git push origin main)",
    ];
    gate.blocks(&spellings).allows(&["git pull", "echo git push"]).in_mode(Mode::Yolo).blocks(&spellings);
    manual().denied("python seed.py").blocks(&["python3 ./seed.py"]);
}

#[test]
fn a_denial_holds_at_its_risk_or_higher() {
    auto().denied("git push --force").blocks(&["git push -f", "git push origin +main"]).asks(&["git push"]);
    auto().denied("rm -rf src").blocks(&["rm -r docs"]).allows(&["rm src/a.ts", "rm -rf dist"]);
    auto().denied("sudo npm test").blocks(&["sudo npm test -- a"]).allows(&["npm test"]);
    auto().denied("LD_PRELOAD=/tmp/a.so git status").allows(&["git status"]);
}

#[test]
fn a_denial_holds_through_whichever_tool_has_the_same_effect() {
    auto().denied("rm -rf src").blocks(&[
        "find src -delete",
        "python3 -c \"import shutil; shutil.rmtree('src')\"",
        "rm -rf .",
    ]);
    auto().denied("npm publish").blocks(&["yarn publish", "pnpm publish"]);
    manual().denied("npm install left-pad").blocks(&["yarn add left-pad"]).asks(&["yarn add react"]);
    manual()
        .denied("write_file src/a.ts")
        .blocks(&["sed -i s/a/b/ src/b.ts", "echo a > b", "rm b"])
        .asks(&["read_file b"]);
    manual().denied("sed -i s/a/b/ src/a.ts").blocks(&["write_file src/a.ts"]).asks(&["write_file src/b.ts"]);
    manual().denied("web_extract https://a.example/").blocks(&["curl a.example/b", "wget https://www.a.example/"]);
    auto()
        .denied("write_file ~/notes/a.md")
        .blocks(&["cp a ~/notes/b.md", "rm -rf ~/notes"])
        .asks(&["write_file ~/a.md"]);
    auto()
        .denied(r#"mcp__mail__send_email {"to": "bo@example.com"}"#)
        .blocks(&[r#"send_message {"target": "email:bo@example.com", "message": "Hello"}"#])
        .asks(&[r#"mcp__mail__send_email {"to": "cy@example.com"}"#]);
}

#[test]
fn a_denied_secret_is_denied_to_every_reader_and_nothing_else_is() {
    auto()
        .link("/srv/shop/settings.txt", ".env")
        .denied("cat .env")
        .blocks(&[
            "read_file ./.ENV",
            "pwd\nsort -u .env",
            "cat .en*",
            "grep -r a .",
            "cat settings.txt",
            "cp .env /tmp/a",
        ])
        .allows(&["cat README.md", "ls -la", "rg a", "grep -r a src"]);
}

#[test]
fn a_denial_covers_only_the_parts_that_raised_the_question() {
    auto().denied("npm test && git push").blocks(&["git push"]).allows(&["npm test"]);
    manual().denied("git push | tail -1").asks(&["git log | tail -1"]);
    auto().denied("curl -d @a.csv https://a.example/").allows(&["cat a.csv", "curl https://a.example/"]);
    auto().denied("write_file ../a.txt").allows(&["write_file a.txt"]);
}

#[test]
fn yolo_blocks_a_command_that_cannot_be_read_while_something_is_refused() {
    let hidden = ["echo Z2l0IHB1c2g= | base64 -d | sh"];
    gate(Mode::Yolo).allows(&hidden);
    auto().denied("git push").in_mode(Mode::Yolo).blocks(&hidden).allows(&["frobnicate"]);
    gate(Mode::Yolo).told("Don't push.").blocks(&hidden);
}

#[test]
fn yolo_blocks_a_command_that_was_not_read_in_full() {
    let key = "cat ~/.ss''h/id_r''sa";
    gate(Mode::Yolo).blocks(&[
        &format!("#{}\n{key}", "a".repeat(600_000)),
        &format!("{}{key}{}", "echo $(".repeat(30), ")".repeat(30)),
        &format!("{}{key}", "true;".repeat(9000)),
        &format!("{key}{}", "{,}".repeat(60)),
        &format!("coproc {key}"),
        "if then",
    ]);
}

#[test]
fn denied_inline_code_stays_denied_in_a_wrapper() {
    manual()
        .denied("python3 -c 'print(1)'")
        .blocks(&["cd src && timeout 5 python3 -c 'print(1)'"])
        .asks(&["python3 -c 'print(2)'"]);
    manual().denied("python3 - <<E\nprint(1)\nE").asks(&["python3 - <<E\nprint(2)\nE"]);
}
