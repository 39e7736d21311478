//! Task runners, and the repository's other worktrees.

use hermes_gate_action::paths::{AbsPath, MemoryDisk};

use crate::projects::project;
use crate::{World, mutated, random_run};

#[test]
fn a_mise_task_is_judged_with_those_that_it_needs() {
    let tasks = r#"
[tasks]
wipe = "rm -r"
again = "mise run again"
[tasks.check]
alias = "c"
depends = ["lint:*"]
dir = "src"
run = ["go vet ./...", "touch done"]
[tasks."lint:docs"]
run = "git push"
[tasks.deploy]
run = """
#!/usr/bin/env bash
echo "Nothing to do in {{config_root}}"
"""
"#;
    let script = "#!/bin/sh\n#MISE depends=[\"lint:docs\"]\nrm -r \"$1\"\n";
    let world = project(&[("mise.toml", tasks), ("mise-tasks/test/all", script)]);
    world.check("mise c", "git.push! write:src/done");
    world.check("cd src && mise run wipe -- lib", "delete:lib/**");
    world.check("mise run deploy", "code.run");
    world.check("mise run again ::: lint:docs", "git.push!");
    world.check("mise run test:all lib", "git.push! delete:lib/**");
    project(&[("mise.toml", "[")]).check("mise run test", "unknown");
}

#[test]
fn a_just_recipe_is_judged_with_its_values_and_parameters() {
    let recipes = r#"
out := "build"
stamp := `date +%s`
alias t := test
alias w := wipe

# Runs first
test *flags: (clean out) && ship
    @cargo test {{flags}}

clean folder="a:b":
    -rm -r {{ out }}

wipe folder:
    rm -r "{{folder}}"

[private]
ship:
    #!/bin/sh
    if true; then
      git push
    fi
"#;
    let world = project(&[("justfile", recipes)]);
    for command in ["just", "just t -- -q"] {
        world.check(command, "test.run git.push! delete:build/**");
    }
    world.check("just w src", "delete:src/**");
    world.check("just wipe src", "delete:src/**");
    world.check("just wipe", "remote.delete! unknown");
    world.check("just out=src clean", "delete:src/**");
    world.check("just --list", "system.read");
}

#[test]
fn a_taskfile_and_a_composer_script_are_judged_by_their_commands() {
    let tasks = "
version: '3'
vars: {OUT: build}
tasks:
  clean: rm -r {{.OUT}}
  test:
    deps: [clean]
    cmds:
      - go test {{.CLI_ARGS}}
      - task: upload
      - defer: rm notes.txt
  upload: [git push]
  computed: rm -r {{.OTHER}}
";
    let scripts = r#"{"scripts": {"check": ["@php vendor/bin/phpunit", "@tidy", "A\\B::c"], "tidy": "rm -r src"}}"#;
    let world = project(&[("Taskfile.yml", tasks), ("composer.json", scripts)]);
    world.check("task test -- ./...", "test.run git.push! delete:build/** delete:notes.txt");
    world.check("task computed", "unknown");
    world.check("composer check", "delete:src/**");
}

#[test]
fn a_worktree_counts_as_the_workspace_only_if_the_repository_names_it() {
    let record = "gitdir: /workspace/.git/worktrees/fix\n";
    let disk = MemoryDisk::default().file("/workspace/.git/worktrees/fix/gitdir", "/fix/.git\n");
    let world = World::new(disk.file("/fix/.git", record).file("/forged/.git", record).folder("/other/.git"));
    let counterpart = |path| world.with_context(|context| context.counterpart(&AbsPath::new(path).unwrap()));
    assert_eq!(counterpart("/fix/src/a.rs"), AbsPath::new("/workspace/src/a.rs"));
    assert_eq!([counterpart("/forged/a"), counterpart("/other/a"), counterpart("/workspace/a")], [None, None, None]);
    world.check("cd /fix && cargo test", "test.run");
    world.check("cd /other && cargo test", "test.run write:/other");
}

#[test]
fn a_damaged_or_huge_file_of_tasks_is_read_without_a_panic() {
    let files = [
        (
            "justfile",
            "just a",
            "v := `b`\nalias c := a\na p='x': (b p)\n  rm {{p}} {{v}}\nb *q: a\n  #!/bin/sh\n  just a\n",
        ),
        ("mise.toml", "mise a", "[tasks.a]\nrun = ['b {{vars.c}}', {task = '*'}]\ndir = 'é'\n"),
        ("Taskfile.yml", "task a", "vars: {V: {sh: b}}\ntasks:\n  a: {cmds: ['c {{.V}}', {task: a}]}\n"),
    ];
    let (mut random, rounds) = random_run(200);
    for (name, command, text) in files {
        for _ in 0..rounds {
            let text = mutated(text, &["{{", "}}", ":", "=", "`", "\n", " ", "é", "'", "[", "*", "#"], &mut random);
            assert!(!project(&[(name, &text)]).run(command).parts.is_empty(), "{text}");
        }
    }
    let chain: String = (0..20_000).map(|n| format!("t{n}: t{}\n", n + 1)).collect();
    project(&[("justfile", &chain)]).check("just", "unknown");
}
