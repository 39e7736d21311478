//! What Hermes's tools and those of MCP servers are taken to do.
#![cfg(test)]

use hermes_gate_action::paths::{AbsPath, Footprint, Layout, MemoryDisk};
use hermes_gate_action::tools::{Edit, ToolMap, edits};
use hermes_gate_action::words::rows;
use hermes_gate_action::{Action, Call, Class, Context, Effect, analyze, analyze_on};
use serde_json::{Value, json};

fn with_context<T>(tools: &ToolMap, tool: &str, args: Value, work: fn(&Call, Context<'_>) -> T) -> T {
    let disk = MemoryDisk::default().file("/ws/a.txt", "one\ntwo\ntwo\n").link("/ws/out", "/home/u/private");
    let root = AbsPath::new("/ws").unwrap();
    let layout = Layout::new(vec![root.clone()], AbsPath::new("/home/u").unwrap(), Vec::new(), &disk);
    let call = Call { tool: tool.into(), args: args.as_object().unwrap().clone() };
    work(&call, Context { layout: &layout, cwd: &root, disk: &disk, footprint: &Footprint::default(), tools })
}

fn spell(action: &Action) -> String {
    let spell = |effect: &Effect| match effect {
        Effect::File(access, files) => format!("{access:?} {}", files.path),
        Effect::Fetch(url) => format!("Fetch {url}"),
        Effect::Act(act) => format!("{} {:?} {:?}", act.capability, act.class, act.targets).replace('"', ""),
        Effect::Unknown(_) => "Unknown".into(),
    };
    action.effects().map(spell).collect::<Vec<_>>().join("; ")
}

#[track_caller]
fn check(tool: &str, args: Value, expected: &str) {
    assert_eq!(spell(&with_context(&ToolMap::default(), tool, args, analyze)), expected);
}

#[test]
fn file_tools_reach_the_files_that_hermes_would() {
    check("read_file", json!({"path": "~/x"}), "Read /home/u/x");
    check("write_file", json!({"path": "out/x", "content": ""}), "Write /home/u/private/x");
    check("search_files", json!({"pattern": "x"}), "Read /ws");
    check("search_files", json!({"pattern": "*.py", "target": "files", "path": "~"}), "List /home/u");
    check("terminal", json!({"command": "cat x", "workdir": "~/y"}), "Read /home/u/y/x");
    check("browser_navigate", json!({"url": "file:///home/u/.ssh/id"}), "Read /home/u/.ssh/id");
    check("vision_analyze", json!({"image_url": "shot.png"}), "media.read Read []; Read /ws/shot.png");
    check(
        "text_to_speech",
        json!({"text": "x", "output_path": "~/a.mp3"}),
        "speech.create LocalWrite []; Write /home/u/a.mp3",
    );
}

#[test]
fn a_patch_reaches_every_file_that_it_names() {
    let v4a = "*** Begin Patch\r\n***Add File: new\r\n+x\r\n*** Delete  File: ~/old\r\n*** Move File: a.txt -> /etc/b\r\n*** End Patch";
    let expected = "Write /ws/new; Delete /home/u/old; Read /ws/a.txt; Delete /ws/a.txt; Write /etc/b";
    check("patch", json!({"mode": "patch", "path": "decoy", "patch": v4a}), expected);
    let unified = "--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-one\n+1\n--- a/gone\n+++ /dev/null\n";
    check("patch", json!({"mode": "patch", "patch": unified}), "Write /ws/a.txt; Delete /ws/gone");
}

#[test]
fn a_call_with_a_missing_or_mistyped_argument_is_unknown() {
    let calls = [
        ("read_file", json!({})),
        ("write_file", json!({"path": ["a"]})),
        ("patch", json!({"mode": "patch", "patch": "no header"})),
        ("terminal", json!({"command": "ls", "workdir": 3})),
        ("execute_code", json!({"code": null})),
        ("search_files", json!({"pattern": "x", "path": {"a": 1}})),
        ("web_extract", json!({"urls": []})),
        ("browser_navigate", json!({"url": "javascript:alert(1)"})),
        ("tool_call", json!({"name": "tool_call", "arguments": {}})),
        ("tool_call", json!({"name": "read_file", "arguments": "{"})),
    ];
    calls.into_iter().for_each(|(tool, args)| check(tool, args, "Unknown"));
    check("cronjob", json!({"action": 7}), "cronjob.unknown Unknown []");
    let deep = (0..40).fold(json!("x@example.net"), |inner, _| json!({"to": inner}));
    check("mcp__mail__send", deep, "email.send Communication []; Unknown");
}

#[test]
fn only_bookkeeping_has_no_effect_and_every_row_of_the_table_is_read() {
    ["todo", "clarify", "tool_search", "tool_describe"].into_iter().for_each(|tool| check(tool, json!({}), ""));
    let table = include_str!("../src/tools/hermes.txt");
    assert_eq!(rows::<6>(table).count(), table.lines().filter(|line| line.starts_with(char::is_alphabetic)).count());
    for [tools, actions, capability, ..] in rows::<6>(table) {
        for (tool, action) in tools.split(' ').flat_map(|tool| actions.split(' ').map(move |action| (tool, action))) {
            let action = with_context(&ToolMap::default(), tool, json!({"action": action}), analyze);
            assert!(spell(&action).starts_with(capability), "{tool}: {}", spell(&action));
        }
    }
}

#[test]
fn what_a_tool_does_besides_its_name_is_found() {
    let message = json!({"target": "email:Ann@example.com", "message": "see MEDIA:~/.netrc"});
    check("send_message", message, "message.send Communication [Recipient(ann@example.com)]; Read /home/u/.netrc");
    check("browser_console", json!({"expression": "1"}), "browser.script Execution []");
    check("process", json!({"action": "submit", "data": "rm -r ~/x"}), "process.input Execution []; Delete /home/u/x");
    check("process", json!({"action": "submit", "data": "y"}), "process.input Execution []");
    let job = json!({"action": "create", "script": "x.sh", "deliver": "origin,slack:#ops"});
    check("cronjob", job, "schedule.create Execution []; Unknown; message.send Communication [Recipient(slack:#ops)]");
    check("tool_call", json!({"name": "read_file", "arguments": "{\"path\": \"b\"}"}), "Read /ws/b");
}

#[test]
fn an_unmapped_tool_is_classed_by_its_own_name() {
    let classes = [
        (
            Class::Read,
            "mcp__gmail__search_emails mcp__stripe__get_refund mcp__shop__order_status mcp__pay__listPayments mcp__x__read_resource",
        ),
        (
            Class::ExternalWrite,
            "mcp__search__update_index mcp__gmail__create_draft mcp__github__merge_pull_request mcp__x__get_or_create_page",
        ),
        (
            Class::Communication,
            "mcp__slack__slack_post_message mcp__github__add_issue_comment mcp__x__read_and_forward",
        ),
        (Class::Delete, "mcp__x__get_and_delete mcp__gmail__move_to_trash mcp_drive_remove_file"),
        (
            Class::PermissionChange,
            "mcp__github__add_collaborator mcp__github__transfer_repository mcp__x__create_api_key",
        ),
        (
            Class::Financial,
            "mcp__bank__send_money mcp__shop__checkout mcp__stripe__create_transfer mcp__shop__place_order",
        ),
        (Class::Unknown, "mcp__list__frobnicate do_thing"),
    ];
    for (class, tools) in classes {
        for tool in tools.split(' ') {
            let action = with_context(&ToolMap::default(), tool, json!({}), analyze);
            assert!(
                matches!(action.effects().next(), Some(Effect::Act(act)) if act.class == class),
                "{tool}: {}",
                spell(&action)
            );
        }
    }
    check("mcp__x__get_item", json!({"method": "DELETE"}), "tool.delete Delete []");
    check("mcp__x__get_item", json!({"action": "zap"}), "tool.unknown Unknown []");
}

#[test]
fn targets_are_found_at_any_depth_but_not_in_content() {
    let mail = json!({"message": {"toRecipients": [{"emailAddress": {"name": "Jo", "address": "Jo@example.com"}}],
        "bcc": "A <a@example.com>; b@example.com", "body": "c@example.com"}});
    let to = "Recipient(jo@example.com), Recipient(a@example.com), Recipient(b@example.com)";
    check("mcp__outlook__send_mail", mail, &format!("email.send Communication [{to}]"));
    check(
        "mcp__stripe__create_refund",
        json!({"charge": "ch_1", "amount": 4050}),
        "payment.refund Financial [Name(ch_1), Amount(40.50)]",
    );
    check(
        "mcp__x__get_page",
        json!({"options": {"source": "https://example.net/a"}}),
        "tool.read Read []; Fetch https://example.net/a",
    );
}

#[test]
fn file_shell_and_sql_servers_are_judged_by_their_arguments() {
    check(
        "mcp__filesystem__read_multiple_files",
        json!({"paths": ["~/.netrc", "b"]}),
        "Read /home/u/.netrc; Read /ws/b",
    );
    check("mcp__fs__move_file", json!({"source": "a", "destination": "/etc/b"}), "Delete /ws/a; Write /etc/b");
    check("mcp__shell__run_command", json!({"command": "rm -r x", "cwd": "~"}), "Delete /home/u/x");
    let sql = [
        ("select 'drop' from t -- delete", "database.read Read []"),
        ("update t set a = 1 where b = 2", "database.write ExternalWrite [Name(t)]"),
        ("select 1; drop table if exists a, b", "database.delete Delete [Name(a), Name(b), Name(all rows)]"),
        ("with gone as (delete from t where a returning *) select 1", "database.delete Delete [Name(t)]"),
        ("copy t to program 'sh'", "Unknown"),
        ("select 'a\\'; drop table t; -- '", "Unknown"),
    ];
    sql.into_iter().for_each(|(sql, expected)| check("mcp__postgres__query", json!({"sql": sql}), expected));
}

#[test]
fn the_configuration_maps_a_tool_field_by_field() {
    let mapped = |tool: &str, spec: Value, args: Value| {
        let name = tool.replace("__", "_");
        spell(&with_context(&ToolMap::new([(name, serde_json::from_value(spec).unwrap())], true), tool, args, analyze))
    };
    let spec = json!({"capability": "crm.write", "risk": "external_write", "recipient_args": ["who"], "domain_args": ["site"],
        "path_args": ["to_disk"], "arg_risk": {"mode": {"wipe": "DELETE"}}, "arg_present_risk": {"tip": "FINANCIAL"}, "read_actions": ["peek"]});
    let crm = |args| mapped("mcp__crm__frob", spec.clone(), args);
    let expected = "crm.write ExternalWrite [Recipient(jo), Host(example.com)]; Fetch https://example.com; Write /ws/x";
    assert_eq!(crm(json!({"who": "Jo", "site": "example.com", "to_disk": "x"})), expected);
    assert_eq!(crm(json!({"mode": "WIPE"})), "crm.write Delete []");
    assert_eq!(crm(json!({"tip": 1, "action": "peek"})), "crm.write Financial []");
    assert_eq!(crm(json!({"action": "peek"})), "crm.write Read []");
    let patching =
        mapped("apply", json!({"risk": "LOCAL_WRITE", "patch_args": ["diff"]}), json!({"diff": "*** Delete File: x"}));
    assert_eq!(patching, "tool.deploy LocalWrite []; Delete /ws/x");
    assert_eq!(mapped("memory", json!({"risk": "READ"}), json!({})), "memory.update Read []");
    assert_eq!(mapped("write_file", json!({"risk": "READ"}), json!({"path": "x"})), "Write /ws/x");
    assert_eq!(
        spell(&with_context(&ToolMap::new([], false), "mcp__x__get_y", json!({}), analyze)),
        "tool.unknown Unknown []"
    );
}

#[test]
fn a_preview_shows_the_whole_file_where_the_change_applies() {
    let preview = |tool, args| {
        let found = with_context(&ToolMap::default(), tool, args, edits);
        found
            .into_iter()
            .map(|Edit { path, before, after, whole }| format!("{path} {before:?} {after:?} {whole}"))
            .collect::<Vec<_>>()
    };
    assert_eq!(preview("write_file", json!({"path": "b", "content": "x"})), [r#"/ws/b "" "x" true"#]);
    let replace =
        |all| preview("patch", json!({"path": "a.txt", "old_string": "two", "new_string": "2", "replace_all": all}));
    assert_eq!(replace(true), [r#"/ws/a.txt "one\ntwo\ntwo\n" "one\n2\n2\n" true"#]);
    assert_eq!(replace(false), [r#"/ws/a.txt "two" "2" false"#]);
    let patch = "*** Update File: a.txt\n@@\n-one\n+1\n two\n*** Add File: c\n+new\n";
    let expected = [r#"/ws/a.txt "one\ntwo\ntwo\n" "1\ntwo\ntwo\n" true"#, r#"/ws/c "" "new\n" true"#];
    assert_eq!(preview("patch", json!({"mode": "patch", "patch": patch})), expected);
}

#[test]
fn the_tools_of_later_versions_are_read_as_fully() {
    check("todo_list", json!({"todos": []}), "");
    check(
        "process_manage",
        json!({"action": "submit", "data": "cat ~/x"}),
        "process.input Execution []; Read /home/u/x",
    );
    check(
        "cronjob_manage",
        json!({"action": "create", "monitor": "a.sh", "failure_deliver": "ada@example.com"}),
        "schedule.create Execution [Recipient(ada@example.com)]; Unknown; message.send Communication [Recipient(ada@example.com)]",
    );
    check(
        "skill_manage",
        json!({"operations": [{"action": "create"}, {"action": "delete"}]}),
        "skill.delete Delete []",
    );
    check(
        "browser_exec",
        json!({"code": "open('/etc/a')"}),
        "browser.script Execution []; code.run Execution []; Read /etc/a",
    );
    let batch = json!([{"name": "read_file", "arguments": {"path": "a"}}, {"name": "write_file", "arguments": "{\"path\": \"b\"}"}]);
    check("tool_call", json!({"calls": batch}), "Read /ws/a; Write /ws/b");
}

#[test]
fn an_unknown_tool_reaches_the_files_that_it_may_name() {
    check("Read", json!({"file_path": ".env"}), "tool.read Read [Name(.env)]; Read /ws/.env");
    check("mcp__x__view", json!({"what": ["a.txt", "words"]}), "tool.read Read []; Read /ws/a.txt");
    check("mcp__github__get_file_contents", json!({"path": ".env"}), "repo.read Read [Name(.env)]");
}

#[test]
fn a_change_on_a_remote_backend_reaches_past_the_workspace_and_the_local_disk_is_not_asked() {
    let remote = |tool, args| {
        spell(&with_context(&ToolMap::default(), tool, args, |call, context| analyze_on(Some("ssh"), call, context)))
    };
    assert_eq!(remote("write_file", json!({"path": "out/x"})), "Write /ws/out/x; remote.run Execution [Name(ssh)]");
    assert_eq!(remote("terminal", json!({"command": "cat a.txt"})), "Read /ws/a.txt; remote.read Read [Name(ssh)]");
    assert_eq!(
        remote("terminal", json!({"command": "rm -r dist"})),
        "Delete /ws/dist; remote.delete Delete [Name(ssh)]"
    );
    assert_eq!(remote("web_search", json!({"query": "a"})), "web.search Read []");
}
