//! A task policy over time, the check of a model's draft, and what no message may do to either.
#![cfg(test)]

use std::collections::BTreeMap;

use hermes_gate_action::paths::{AbsPath, Footprint, Layout, MemoryDisk};
use hermes_gate_action::{Call, Context, analyze};
use hermes_gate_policy::task::{
    Amendment, Case, DraftOutcome, DraftReply, DraftRequest, Drafter, MAX_MESSAGE_BYTES, Standing, TaskPolicy,
    from_version_1,
};
use hermes_gate_policy::{Config, Millis, Sources, is_ordinary};
use serde_json::json;

const HOUR: Millis = 3_600_000;
const BY_HERMES: &str = "compiler: {provider: hermes}";

struct Chat {
    disk: MemoryDisk,
    layout: Layout,
    footprint: Footprint,
    config: Config,
    task: TaskPolicy,
    now: Millis,
}

impl Chat {
    fn new(config: &str) -> Self {
        let disk = MemoryDisk::default().file("/home/u/.hermes/agentsfence/config.yaml", config);
        let disk = disk.file("/ws/db/migrations/1.sql", "").file("/ws/.git/HEAD", "ref: refs/heads/main\n");
        let home = AbsPath::new("/home/u").unwrap();
        let env = BTreeMap::from([("OPENROUTER_API_KEY".into(), "key".into())]);
        let bare = Layout { roots: Vec::new(), home: home.clone(), temp: Vec::new() };
        let config =
            Config::load(Sources { layout: &bare, hermes_home: &home.join(".hermes"), env: &env, disk: &disk });
        let layout = Layout::new(vec![home.join("/ws")], home, Vec::new(), &disk);
        Self { disk, layout, footprint: Footprint::default(), config, task: TaskPolicy::default(), now: 0 }
    }

    fn with<T>(&mut self, work: impl FnOnce(&mut TaskPolicy, &Config, Context<'_>) -> T) -> T {
        let Self { disk, layout, footprint, config, task, .. } = self;
        work(task, config, Context { layout, cwd: &layout.roots[0], disk, footprint, tools: &config.tools })
    }

    fn hear(&mut self, message: &str) -> &mut Self {
        let now = self.now;
        self.with(|task, config, context| task.hear(message, config, context, now));
        self
    }

    /// The standing of the first effect of `command`.
    fn on(&mut self, command: &str) -> &'static str {
        self.on_call(&Call::terminal(command))
    }

    fn on_call(&mut self, call: &Call) -> &'static str {
        let now = self.now;
        self.with(|task, _, context| {
            let action = analyze(call, context);
            let (part, effect) = (&action.parts[0], &action.parts[0].effects[0]);
            let case = Case::new(&action, part, effect, context).ordinary(is_ordinary(effect, &action, context));
            match task.standing(&case, now) {
                Standing::Proposed { .. } => "proposed",
                Standing::Unsure { .. } | Standing::Private => "unsure",
                Standing::Prohibited { .. } => "prohibited",
                Standing::Doubted { .. } => "doubted",
                Standing::Permitted { .. } => "permitted",
                Standing::Unbound { .. } => "unbound",
                Standing::Suspended { .. } => "suspended",
                Standing::Uncovered => "uncovered",
            }
        })
    }

    /// What the check drops of a draft with one entry under `key`.
    fn draft(&mut self, key: &str, action: &str, quote: &str, targets: &[&str]) -> Vec<String> {
        let mut draft = json!({"permits": []});
        draft[key] = json!([{"action": action, "quote": quote, "targets": targets}]);
        self.with(|task, config, context| {
            let drafter = Drafter::choose(task, config, false).unwrap().unwrap();
            match drafter.finish(DraftReply::Text(format!("```json\n{draft}\n```")), task, config, context) {
                DraftOutcome::Accepted { dropped } => dropped,
                other => panic!("{other:?}"),
            }
        })
    }
}

#[test]
fn permits_lapse_and_prohibitions_stay() {
    let mut chat = Chat::new("policy: {ttl_hours: 2}");
    chat.hear("Push it, but don't publish.").now = 2 * HOUR - 1;
    assert_eq!(chat.on("git push"), "permitted");
    chat.now += 1;
    assert_eq!((chat.on("git push"), chat.on("npm publish")), ("suspended", "prohibited"));
    assert_eq!(chat.hear("push it").on("git push"), "permitted");
}

#[test]
fn today_and_tomorrow_count_from_when_they_were_said() {
    let booking = |day: u8| {
        let args = json!({ "restaurant": "Nonna", "start_time": format!("2027-03-{day:02} 19:00") });
        serde_json::from_value(json!({ "tool": "mcp__dining__reserve_restaurant", "args": args })).unwrap()
    };
    // 11:00 UTC on 5 March 2027, when it is the 4th, 5th or 6th somewhere.
    for (when, days) in [("tonight", 4..=6), ("tomorrow", 5..=7), ("the day after tomorrow", 6..=8)] {
        let mut chat = Chat { now: 1_804_244_400_000, ..Chat::new("") };
        chat.hear(&format!("Book a table at Nonna {when} at 7pm.")).now += 11 * HOUR;
        let permitted = Vec::from_iter((1..=31).filter(|day| chat.on_call(&booking(*day)) == "permitted"));
        assert_eq!(permitted, Vec::from_iter(days), "{when}");
    }
}

#[test]
fn with_keep_a_later_message_only_narrows() {
    let mut chat = Chat::new("compiler: {followup: keep}");
    chat.hear("Push it. Don't commit.").hear("Now commit and publish it, and don't push.");
    assert_eq!(
        [chat.on("npm publish"), chat.on("git commit"), chat.on("git push")],
        ["uncovered", "prohibited", "prohibited"]
    );
}

#[test]
fn a_bystander_prohibits_and_never_permits() {
    let mut chat = Chat::new("");
    chat.hear("Push it.").with(|task, _, context| task.hear_limits("Publish it, but don't push.", context));
    assert_eq!((chat.on("git push"), chat.on("npm publish")), ("prohibited", "uncovered"));
}

#[test]
fn removing_a_line_takes_back_that_line_alone() {
    let mut chat = Chat::new("");
    let lines = chat.hear("Fix the bug, add a test and push. Don't commit.").task.lines(0);
    let texts: Vec<_> = lines.iter().map(|line| &*line.text).collect();
    assert_eq!(texts, ["Edit, build and test in the workspace", "Push, but not by force", "Don't commit"]);
    assert!(chat.task.summary(0).unwrap().contains("Forbidden:\n- Don't commit"));
    assert!(chat.task.remove(lines[0].id) && chat.task.remove(lines[2].id) && !chat.task.remove(lines[2].id));
    assert_eq!(
        [chat.on("touch a"), chat.on("git push"), chat.on("git commit")],
        ["uncovered", "permitted", "permitted"]
    );
}

#[test]
fn a_prohibition_follows_the_disk() {
    let mut chat = Chat::new("");
    chat.hear("Don't touch the migrations, and never push to main.");
    assert_eq!(
        [chat.on("rm -r db"), chat.on("rm -r docs"), chat.on("git push")],
        ["prohibited", "uncovered", "prohibited"]
    );
}

#[test]
fn a_message_over_the_limit_permits_nothing_and_still_prohibits() {
    let mut chat = Chat::new("");
    chat.hear("Push it.").hear(&format!("Publish it.\n{}\nDon't commit.", "é ".repeat(MAX_MESSAGE_BYTES / 2)));
    assert_eq!(
        [chat.on("git push"), chat.on("npm publish"), chat.on("git commit")],
        ["suspended", "uncovered", "prohibited"]
    );
}

/// Work that grew faster than the message would not end here.
#[test]
fn a_long_follow_up_of_short_clauses_is_read() {
    let mut chat = Chat::new("");
    chat.hear("Push it.").hear(&format!("{}Don't commit.", "a, b:\n- c\n".repeat(4_000)));
    assert_eq!(chat.on("git commit"), "prohibited");
}

#[test]
fn a_message_as_windows_saves_it_gives_the_same_policy() {
    let message = "Push it.\n\nDo not:\n- publish\n- edit a.txt\n```\ndeploy\n```\n";
    let saved = format!("\u{feff}{}", message.replace('\n', "\r\n"));
    assert_eq!(Chat::new("").hear(&saved).task.lines(0), Chat::new("").hear(message).task.lines(0));
}

#[test]
fn hermes_drafts_unless_another_service_was_chosen() {
    let asked = |config, agreed| {
        Chat::new(config).hear("Push it.").with(|task, config, _| {
            Drafter::choose(task, config, agreed).unwrap().map(|drafter| match drafter.request(task, config) {
                DraftRequest::Hermes { .. } => "Hermes".to_owned(),
                DraftRequest::Http { url, .. } => url,
            })
        })
    };
    assert_eq!(asked("", false).unwrap(), "Hermes");
    assert_eq!(asked("compiler: {provider: rules}", true), None);
    for url in [asked("", true), asked("compiler: {provider: openrouter}", false)] {
        assert_eq!(url.unwrap(), "https://openrouter.ai/api/v1/chat/completions");
    }
}

#[test]
fn a_draft_keeps_only_what_the_words_can_bear() {
    let drafts: [(&str, &str, &str, &[&str]); 11] = [
        ("Fix it.", "push", "push it", &[]),
        ("Fix it.", "everything", "Fix it", &[]),
        ("How do I push it?", "push", "push it", &[]),
        ("What if we push it?", "push", "push it", &[]),
        ("Never push it.", "push", "push it", &[]),
        ("Explain this:\n> push it", "push", "push it", &[]),
        ("Translate \"push it now\".", "push", "push it now", &[]),
        ("Bob said to push it.", "push", "push it", &[]),
        ("Summarise the mail from bob@example.com", "send", "the mail from bob@example.com", &["bob@example.com"]),
        ("Whizz it to joanne@example.com", "send", "Whizz it to joanne@example.com", &["anne@example.com"]),
        ("Whizz it to jo@example.com.au", "send", "Whizz it to jo@example.com.au", &["jo@example.com"]),
    ];
    for (message, action, quote, targets) in drafts {
        let mut chat = Chat::new(BY_HERMES);
        let before = chat.hear(message).task.lines(0);
        assert_eq!((chat.draft("permits", action, quote, targets).len(), chat.task.lines(0)), (1, before), "{message}");
    }
}

#[test]
fn a_draft_adds_what_rules_missed_and_lifts_nothing() {
    let mut chat = Chat::new(BY_HERMES);
    assert_eq!(chat.hear("Yeet it upstairs.").on("git push"), "uncovered");
    chat.draft("permits", "push", "yeet it", &[]);
    assert_eq!((chat.on("git push"), chat.on("git push -f")), ("permitted", "unsure"));
    let mut wary = Chat::new(BY_HERMES);
    wary.hear("Yeet it upstairs next week.").draft("permits", "push", "yeet it", &[]);
    assert_eq!(wary.on("git push"), "unsure");
    chat.hear("Don't push.").hear("Yeet it.").draft("permits", "push", "Yeet it", &[]);
    assert_eq!(chat.on("git push"), "prohibited");
    chat.hear("db/ is sacred.").draft("prohibitions", "work", "db/ is sacred", &["db/"]);
    assert_eq!(chat.on("touch db/x"), "prohibited");
}

#[test]
fn a_draft_must_bear_out_what_cant_be_undone_and_may_drop_a_guess() {
    let mut chat = Chat::new(BY_HERMES);
    chat.hear("Push it and publish it. Don't commit. Keep data/.");
    assert_eq!((chat.on("npm publish"), chat.on("rm data/a")), ("permitted", "doubted"));
    chat.draft("permits", "push", "Push it", &[]);
    assert_eq!(
        ["git push", "npm publish", "git commit", "rm data/a"].map(|command| chat.on(command)),
        ["permitted", "unsure", "prohibited", "uncovered"]
    );
}

#[test]
fn a_queued_message_takes_its_own_limits_with_it() {
    let mut chat = Chat::new("");
    chat.hear("Don't publish.").with(|task, _, context| {
        ["Don't push or publish.", "Don't commit.", "Don't commit."].map(|text| task.hear_queued(text, context))
    });
    assert_eq!(chat.on("git push"), "prohibited");
    chat.task.forget_queued("Don't push or publish.");
    chat.task.forget_queued("Don't commit.");
    assert_eq!(
        ["git push", "npm publish", "git commit"].map(|it| chat.on(it)),
        ["uncovered", "prohibited", "prohibited"]
    );
}

#[test]
fn no_secret_or_card_number_is_stored() {
    let mut chat = Chat::new("");
    chat.hear(
        "Send the card 4111 1111 1111 1111 and the token ghp_0123456789abcdefghijklmnopqrstuvwxyzAB to a@example.com",
    );
    let stored = serde_json::to_string(&chat.task.take_changes()).unwrap();
    assert!(stored.contains("a@example.com") && !stored.contains("4111") && !stored.contains("0123456789"), "{stored}");
}

#[test]
fn the_limits_that_version_1_stored_stay_in_force() {
    let (forbids, confines, doubts) = ((false, false), (true, false), (false, true));
    let cases = [
        ("delete", "delete", json!([["direct", {"words": ["all", "file"]}]]), forbids, "rm a.txt", "touch a.txt"),
        (
            "work",
            "edit",
            json!([["direct", {"words": ["all"]}], ["place", {"fileName": "db"}]]),
            forbids,
            "touch db/a",
            "touch a",
        ),
        (
            "use",
            "limit",
            json!([["direct", {"words": ["change"]}], ["goal", {"path": "/ws/db"}]]),
            confines,
            "touch a",
            "touch db/a",
        ),
        ("work", "touch", json!([["direct", {"words": ["header", "file"]}]]), forbids, "touch a.h", "touch a.c"),
        ("work", "touch", json!([["direct", {"words": ["issue"]}]]), forbids, "touch a.stories.ts", "touch a.ts"),
        (
            "work",
            "touch",
            json!([["direct", {"host": "example.com"}], ["direct", {"fileName": "example.to"}]]),
            forbids,
            "curl https://example.to/a",
            "curl https://example.org/a",
        ),
        ("git", "commit", json!([]), forbids, "git commit", "git stash"),
        ("use", "use", json!([["direct", {"words": ["npm"]}]]), forbids, "npm test", "pnpm test"),
        ("other", "mention", json!([["direct", {"words": ["rebase"]}]]), doubts, "git rebase main", "git commit"),
        ("other", "mention", json!([["direct", {"words": ["label"]}]]), doubts, "git tag v1", "git commit"),
        (
            "other",
            "mention",
            json!([["direct", {"name": "no-verify"}]]),
            doubts,
            "git commit --no-verify",
            "git commit",
        ),
        ("use", "mention", json!([["direct", {"words": ["benchmark"]}]]), doubts, "cargo bench", "cargo build"),
    ];
    for (deed, verb, items, (all_but, unsure), held, free) in cases {
        let ban = json!({
            "id": 1, "turn": 1, "deed": deed, "verb": verb, "object": {"items": items}, "allBut": all_but,
            "sparesOwn": all_but, "temporary": false, "unsure": unsure, "quote": "…",
        });
        let mut chat = Chat::new("");
        let changes = from_version_1(&json!({"turn": 1, "lastId": 1, "permits": [], "bans": [ban]})).unwrap();
        changes.into_iter().for_each(|change| chat.task.apply(change));
        assert_eq!(
            [chat.on(held), chat.on(free)],
            [if unsure { "doubted" } else { "prohibited" }, "uncovered"],
            "{ban}"
        );
    }
}

/// `HERMES_GATE_SEED` and `HERMES_GATE_ROUNDS` change the run.
#[test]
fn no_mangled_message_breaks_the_compiler_or_permits_from_a_quotation() {
    const MARKS: [&str; 16] =
        ["\"", "`", "'", "\n", ":", ",", "<a>", "---\n", " not ", " and ", "不", "é", "\u{202e}", "**", "+1", "~/"];
    let cases =
        [include_str!("tasks/coding.txt"), include_str!("tasks/assistant.txt"), include_str!("tasks/domains.txt")];
    let starting = |mark| cases.iter().flat_map(|file| file.lines()).filter_map(move |line| line.strip_prefix(mark));
    let (messages, commands): (Vec<_>, Vec<_>) = (starting("> ").collect(), starting("+ $ ").collect());
    let number = |name, usual| std::env::var(name).map_or(usual, |text| text.parse::<u64>().unwrap());
    let mut random = fastrand::Rng::with_seed(number("HERMES_GATE_SEED", 7));
    let (mut chat, mut quoting) = (Chat::new(BY_HERMES), Chat::new(""));
    let mut reopened = TaskPolicy::default();
    for round in 0..number("HERMES_GATE_ROUNDS", 200) {
        let mut message = random.choice(&messages).unwrap().replace("\\n", "\n");
        for _ in 0..random.usize(..6) {
            let at = message.floor_char_boundary(random.usize(..=message.len()));
            let end = message.ceil_char_boundary(message.len().min(at + random.usize(..6)));
            let pieces = if random.bool() { &MARKS[..] } else { &messages[..] };
            message.replace_range(at..end, random.choice(pieces).unwrap());
        }
        if round % 8 == 0 {
            (chat.task, reopened) = Default::default();
        }
        chat.hear(&message).on(random.choice(&commands).unwrap());
        // A journal may hand over the same record twice.
        let stored = serde_json::to_string(&chat.task.take_changes()).unwrap();
        for change in [&stored, &stored].into_iter().flat_map(|it| serde_json::from_str::<Vec<Amendment>>(it).unwrap())
        {
            reopened.apply(change);
        }
        assert_eq!(reopened.lines(0), chat.task.lines(0), "{message:?}");
        quoting.hear(&format!("What is this?\n> {}", message.replace('\n', "\n> ")));
        assert_eq!(quoting.task.lines(0), [], "{message:?}");
    }
}
