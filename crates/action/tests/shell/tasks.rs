//! Task runners, and the repository's other worktrees.

use hermes_gate_action::paths::{AbsPath, MemoryDisk};

use crate::World;
use crate::projects::project;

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
