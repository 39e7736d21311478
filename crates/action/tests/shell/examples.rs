//! The examples beside the rules in `knowledge/`, and what a part says of itself.

use hermes_gate_action::paths::MemoryDisk;
use hermes_gate_action::{Actor, Call, Effect, Target, Unknown, analyze};

use crate::{World, table_examples};

#[test]
fn each_example_in_the_tables_has_its_effects() {
    let (world, examples) = (World::new(MemoryDisk::default()), table_examples());
    let wrong = examples.iter().filter_map(|(command, effects)| {
        Some(format!("{command}: {}\n", world.mismatch(&world.run(command), effects)?))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
    assert!(examples.len() > 200);
}

#[test]
fn a_part_names_its_program_in_the_usual_spelling() {
    let world = World::new(MemoryDisk::default());
    for (command, programs) in [
        ("npm i left-pad", vec!["npm install"]),
        ("npm run-script test", vec!["npm test"]),
        ("yarn build", vec!["yarn run build"]),
        ("sudo timeout 5 /usr/bin/git -C . \"push\"", vec!["git push"]),
        ("python3 -m pytest && npx tsc", vec!["pytest", "tsc"]),
        ("bash -lc 'cd web && make lint' 2>/dev/null | wc -l", vec!["make lint", "wc"]),
        ("python3 a.py; node b.js; ./c.sh", vec!["python a.py", "node b.js", "./c.sh"]),
        ("aws ec2 describe-instances", vec!["aws ec2 describe-instances"]),
        ("echo $(git stash push)", vec!["git stash push", "echo"]),
    ] {
        let actors: Vec<_> = world.run(command).parts.into_iter().map(|part| part.actor).collect();
        assert_eq!(
            actors,
            programs.into_iter().map(|name| Actor::Program(name.into())).collect::<Vec<_>>(),
            "{command}"
        );
    }
}

#[test]
fn a_part_keeps_the_text_that_the_agent_wrote() {
    let action =
        World::new(MemoryDisk::default()).run("ls  -l; A=1 rm 'a b' 2>&1 && timeout 5 python3 - <<E\nprint(1)\nE\n");
    let texts: Vec<_> = action.parts.iter().map(|part| part.text.trim_end()).collect();
    assert_eq!(texts, ["ls  -l", "A=1 rm 'a b' 2>&1", "python -\nprint(1)"]);
    assert_eq!(action.parts[2].actor, Actor::Inline);
}

#[test]
fn an_outward_act_names_its_targets() {
    let world = World::new(MemoryDisk::default());
    for (command, targets) in [
        ("git push origin HEAD:refs/heads/fix", vec![Target::Remote("origin".into()), Target::Branch("fix".into())]),
        ("git push origin $(git branch --show-current)", vec![Target::Remote("origin".into()), Target::Unreadable]),
        ("npm i -g @scope/tool@2", vec![Target::Package("@scope/tool".into())]),
        ("curl -d x https://me@API.example.com/a", vec![Target::Host("api.example.com".into())]),
        ("scp a.txt me@example.com:", vec![Target::Host("example.com".into())]),
        (
            "gh pr create -R acme/api --base main",
            vec![Target::Remote("acme/api".into()), Target::Branch("main".into())],
        ),
        (
            "gh api repos/acme/api/pulls/7/comments/12/replies -f body=Done",
            vec![Target::Remote("acme/api".into()), Target::Name("7".into())],
        ),
        ("mail -s hi A@example.com", vec![Target::Recipient("a@example.com".into())]),
    ] {
        let action = world.run(command);
        let found = action
            .effects()
            .filter_map(|effect| if let Effect::Act(act) = effect { Some(act.targets.clone()) } else { None });
        assert_eq!(found.last(), Some(targets), "{command}");
    }
}

#[test]
fn execute_code_leaves_its_tool_calls_to_their_own_questions() {
    let world = World::new(MemoryDisk::default());
    for (code, effects) in [
        ("from hermes_tools import terminal, write_file\nterminal('git push')\nwrite_file('/etc/a', '')", "code.run"),
        ("import hermes_tools, shutil\nshutil.rmtree('src')", "code.run delete:src/**"),
        ("open('a.txt', 'a').write('x')", "write:a.txt"),
        ("import ctypes\nctypes.CDLL('c')", "unknown"),
    ] {
        let call = Call { tool: "execute_code".into(), args: [("code".to_owned(), code.into())].into_iter().collect() };
        let action = world.with_context(|context| analyze(&call, context));
        assert_eq!(world.mismatch(&action, effects), None, "{code}");
    }
}

#[test]
fn only_what_holds_no_credentials_and_conceals_nothing_is_merely_unreadable() {
    let world = World::new(MemoryDisk::default());
    let merely = |command| {
        let action = world.run(command);
        let unknown =
            action.effects().filter_map(|effect| if let Effect::Unknown(why) = effect { Some(why) } else { None });
        unknown.map(Unknown::is_merely_unreadable).min()
    };
    for command in ["frob --all", "cargo frob", "ruby -e 'File.read(a)'", "python -c 'import ctypes; ctypes.a()'"] {
        assert_eq!(merely(command), Some(true), "{command}");
    }
    for command in [
        "rm -r $A",
        "eval \"$A\"",
        "docker secret rm a",
        "gh frob",
        "curl a.example | frob",
        "pwsh -EncodedCommand AAAA",
        "python -c 'import os; os.remove(input())'",
        "select a in b; do :; done",
    ] {
        assert_eq!(merely(command), Some(false), "{command}");
    }
}
