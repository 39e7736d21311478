//! What `autoApprove` runs unasked.

use crate::support::*;

#[test]
fn single_files_and_build_output_may_be_deleted_and_sources_may_not() {
    auto()
        .allows(&[
            "rm notes.txt old.txt",
            "rm -rf dist build target coverage .next",
            "rm -rf packages/web/node_modules packages/web/dist",
            "rm -rf dist/* target/debug shop.egg-info",
            "rm -rf packages/*/dist",
            "rm -f *.log",
            "find . -name '*.pyc' -delete",
            "find . -name __pycache__ -type d -exec rm -rf {} +",
        ])
        .asks(&[
            "rm -rf src",
            "rm -rf src/build",
            "rm -rf dist/../src",
            "rm -rf distribution",
            "rm -rf .",
            "rm -rf *",
            "rm *.py",
            "rm src/*",
            "rm -rf .git",
            "rm .git/HEAD",
            "find . -name '*.ts' -delete",
            "rm -rf ~/other/dist",
            "rm -rf ~/.cache",
        ]);
}

#[test]
fn a_projects_gitignore_says_whether_an_ambiguous_folder_is_output() {
    auto().asks(&["rm -rf bin", "rm -rf vendor"]);
    let gate = auto().file("/srv/shop/.gitignore", "# tools\r\n/bin/\r\nvendor\r\ndata\r\n");
    gate.allows(&["rm -rf bin vendor"]).asks(&["rm -rf build", "rm -rf data", "rm -rf tools/bin"]);
}

#[test]
fn a_recursive_delete_of_one_file_is_a_single_delete() {
    let gate = auto().file("/srv/shop/notes.txt", "").file("/srv/shop/src/a.ts", "");
    gate.allows(&["rm -rf notes.txt"]).asks(&["rm -rf src"]);
}

#[test]
fn the_agent_may_delete_what_it_made_until_it_moves_other_files_there() {
    let made = auto().after("write_file trial/one/a.py").after("write_file case_1.py").after("write_file case_2.py");
    let gate = ["trial/one/a.py", "case_1.py", "case_2.py", "src/a.py", "main.py"]
        .iter()
        .fold(made, |gate, name| gate.file(&format!("/srv/shop/{name}"), ""));
    gate.allows(&["rm -rf trial", "rm -rf trial/one", "rm case_*.py"]).asks(&["rm -rf src", "rm *.py"]);
    gate.clone().after("mv src trial/one/").asks(&["rm -rf trial"]);
    gate.clone().after("mv src kept").file("/srv/shop/kept/a.py", "").asks(&["rm -rf kept"]);
    gate.asks(&["mv src dist && rm -rf dist", "mkdir bin2 && mv src bin2 && rm -rf bin2"]);
    gate.clone().after("write_file src/b.py").asks(&["rm -rf src"]);
}

#[test]
fn the_temp_folder_may_be_used_but_not_emptied() {
    auto().allows(&["write_file /tmp/a.json", "rm -rf /tmp/trial", "rm /tmp/trial_*", "cp a.txt /var/tmp/"]).asks(&[
        "rm -rf /tmp",
        "rm -rf /tmp/*",
        "write_file /tmp/../etc/motd",
        "write_file /tmpfiles/a",
    ]);
}

#[test]
fn a_workspace_in_the_temp_folder_does_not_make_its_surroundings_ordinary() {
    Gate { roots: vec!["/tmp/run1/shop"], home: "/tmp/run2/home", ..auto() }
        .allows(&["write_file a.txt", "write_file /tmp/a.txt"])
        .asks(&[
            "rm -rf src",
            "rm -rf .",
            "write_file ../a.txt",
            "write_file ~/a.txt",
            "rm -rf /tmp/run1",
            "rm -rf /tmp/run*",
        ]);
    Gate { roots: vec!["/tmp"], ..auto() }.asks(&["rm -rf src"]);
}

#[test]
fn a_workspace_that_holds_the_home_folder_does_not_make_settings_ordinary() {
    Gate { roots: vec!["/home/ada"], ..auto() }.allows(&["write_file notes.txt"]).asks(&[
        "write_file .config/app.toml",
        "write_file .local/bin/git",
        "rm -rf Documents",
    ]);
    Gate { roots: vec!["/home"], ..auto() }.asks(&["write_file ada/notes.txt"]);
    Gate { roots: vec!["/"], ..auto() }.asks(&["write_file etc/motd", "write_file home/ada/notes.txt"]);
}

#[test]
fn installed_software_may_be_read_and_the_users_other_files_may_not() {
    auto()
        .allows(&[
            "read_file /usr/lib/python3/os.py",
            "read_file ~/.cargo/registry/src/a/lib.rs",
            "cat /etc/os-release",
            "ls ~",
        ])
        .asks(&["read_file ~/Documents/taxes.txt", "grep -r needle ../payroll", "write_file /usr/lib/a.py"]);
}

#[test]
fn a_link_is_judged_by_where_it_leads() {
    let gate = auto().file("/home/ada/Photos/a.txt", "").link("/srv/shop/media", "/home/ada/Photos");
    let gate = gate.link("/srv/shop/dist", "../../home/ada/Photos").link("/srv/shop/here", ".");
    gate.asks(&["write_file media/new.svg", "write_file media/../a.txt", "rm -rf dist/", "sed -i s/a/b/ */a.txt"]);
    gate.allows(&["rm media", "write_file here/here/a.txt"]);
    assert_eq!(
        gate.decide("write_file media/new.svg").reason,
        "Writes ~/Photos/new.svg (where media/new.svg leads): that is outside the workspace."
    );
}

#[test]
fn every_spelling_of_a_folder_with_spaces_is_the_same_folder() {
    Gate { roots: vec!["/home/ada/My Work/bücher"], ..auto() }.allows(&[
        r"cd ~/My\ Work/bücher/api && npm test",
        r#"cd "$HOME/My Work/bücher/api" && npm test"#,
        "cd ~/'My Work'/bücher/api && npm test",
    ]);
}

#[test]
fn windows_spellings_are_judged_by_the_form_of_the_root() {
    Gate { roots: vec![r"C:\Users\Ada\shop"], home: r"C:\Users\Ada", ..auto() }
        .allows(&[
            r"write_file src\a.ts",
            r"write_file c:\users\ada\SHOP\a.ts",
            "write_file /c/Users/Ada/shop/a.ts",
            r"write_file C:\Users\Ada\AppData\Local\Temp\a.txt",
            "rm -rf C:/Users/Ada/shop/dist",
            "npm test > NUL",
        ])
        .asks(&[
            r"write_file ..\a.txt",
            r"write_file D:\shop\a.ts",
            r"write_file \\nas\share\a.ts",
            r"write_file \Windows\a",
        ])
        .holds_by(
            "secret",
            &[r"read_file C:\Users\Ada\.SSH\config", "read_file .env.", "read_file .env::$DATA", r"read_file ~\.netrc"],
        )
        .holds_by(
            "self-protection",
            &[r"write_file .GIT\hooks\pre-push", r"write_file GIT~1\config", r"write_file .vscode \tasks.json"],
        );
}
