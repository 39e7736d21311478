use hermes_gate_action::paths::{AbsPath, Footprint, Layout, MemoryDisk};
use hermes_gate_action::tools::ToolMap;
use hermes_gate_action::{Class, Context};
use hermes_gate_policy::{Rule, RuleSet, Scope, Verdict};
use serde_json::{Value, json};

use super::{History, Sighting};
use crate::{ActivityRow, Answerer, Bucket, ExportFormat, Filter, Outcome, Reply, Suggestion};

const NOON: u64 = 1_767_268_800_000;
const HOUR: u64 = 3_600_000;

fn call(subject: &str, verdict: Verdict, answer: Option<(Answerer, bool)>) -> Sighting {
    Sighting {
        tool: "terminal".into(),
        subject: subject.into(),
        class: Class::Execution,
        verdict,
        reason: "Nothing grants this.".into(),
        rule: "mode-manual".into(),
        outcome: answer.map(|(by, allowed)| Outcome { allowed, by, at: NOON, choice: None, note: None }),
    }
}

fn ran(subject: &str) -> Sighting {
    call(subject, Verdict::Allow, Some((Answerer::Rule, true)))
}

fn page(history: &History, filter: &Filter, offset: u32, limit: u32) -> (Vec<ActivityRow>, u32, Vec<Bucket>) {
    match history.activity(filter, offset, limit, NOON) {
        Reply::Activity { rows, total, chart } => (rows, total, chart),
        other => panic!("{other:?}"),
    }
}

fn export(history: &History, filter: &Filter, format: ExportFormat) -> String {
    let (mut whole, mut from) = (String::new(), None);
    loop {
        let Reply::Export { text, next } = history.export(filter, format, from) else { panic!() };
        (whole, from) = (whole + &text, next);
        if next.is_none() {
            return whole;
        }
    }
}

fn subjects(history: &History, filter: Filter) -> Vec<String> {
    page(history, &filter, 0, 100).0.into_iter().map(|row| row.subject).collect()
}

fn two_chats() -> History {
    let mut history = History::default();
    history.record("b", 1, NOON - HOUR, call("git push", Verdict::Ask, Some((Answerer::Phone, true))), &[]);
    history.record("a", 1, NOON - 2 * HOUR, ran("cat RÉSUMÉ.md"), &[]);
    history.record("a", 2, NOON, call("git push --force", Verdict::Block, Some((Answerer::Rule, false))), &[]);
    history
}

#[test]
fn calls_are_listed_latest_first_across_chats() {
    assert_eq!(subjects(&two_chats(), Filter::default()), ["git push --force", "git push", "cat RÉSUMÉ.md"]);
}

#[test]
fn each_filter_narrows_the_list() {
    let history = two_chats();
    let all = Filter::default;
    assert_eq!(subjects(&history, Filter { search: " résumé ".into(), ..all() }), ["cat RÉSUMÉ.md"]);
    assert_eq!(subjects(&history, Filter { search: "FORCE terminal".into(), ..all() }), ["git push --force"]);
    assert_eq!(subjects(&history, Filter { verdict: Some(Verdict::Allow), ..all() }), ["cat RÉSUMÉ.md"]);
    assert_eq!(subjects(&history, Filter { by: Some(Answerer::Phone), ..all() }), ["git push"]);
    assert_eq!(subjects(&history, Filter { chat: Some("b".into()), ..all() }), ["git push"]);
    assert_eq!(subjects(&history, Filter { since: Some(NOON), ..all() }), ["git push --force"]);
}

#[test]
fn a_card_settled_by_a_new_mode_stays_one_asked_row() {
    let mut history = History::default();
    history.record("a", 1, NOON - HOUR, call("ls", Verdict::Ask, None), &[]);
    history.record("a", 1, NOON, ran("ls"), &[]);
    let (rows, ..) = page(&history, &Filter::default(), 0, 10);
    let rows: Vec<_> = rows.iter().map(|row| (row.at, row.verdict, row.allowed, row.by)).collect();
    assert_eq!(rows, [(NOON - HOUR, Verdict::Ask, true, Some(Answerer::Rule))]);
}

#[test]
fn a_deleted_chat_leaves_the_others() {
    let mut history = two_chats();
    history.forget("a");
    assert_eq!(subjects(&history, Filter::default()), ["git push"]);
}

#[test]
fn any_page_of_a_long_history_can_be_read() {
    let mut history = History::default();
    for item in 0..100_000 {
        history.record("a", item, NOON - 100_000 + u64::from(item), ran(&format!("echo {item}")), &[]);
    }
    let (rows, total, _) = page(&history, &Filter::default(), 99_998, 50);
    assert_eq!(total, 100_000);
    assert_eq!(rows.iter().map(|row| &*row.subject).collect::<Vec<_>>(), ["echo 1", "echo 0"]);
}

#[test]
fn the_chart_counts_each_call_once_in_its_own_bar_whatever_the_span() {
    let mut random = fastrand::Rng::with_seed(6);
    for power in 0..41 {
        let mut history = History::default();
        // One call lies ahead of the clock, as after the clock was set back.
        let times: Vec<_> = (0..20).map(|_| NOON - random.u64(0..1 << power)).chain([NOON + 5]).collect();
        for (item, at) in (0..).zip(&times) {
            history.record("a", item, *at, ran("ls"), &[]);
        }
        let (.., chart) = page(&history, &Filter::default(), 0, 0);
        assert!((24..=60).contains(&chart.len()), "{} bars", chart.len());
        assert_eq!(chart.iter().map(|bar| bar.allowed).sum::<u32>(), 21);
        for bar in chart {
            assert_eq!(bar.allowed as usize, times.iter().filter(|at| (bar.from..bar.to).contains(at)).count());
        }
    }
}

#[test]
fn json_lines_hold_one_call_each() {
    let text = export(&two_chats(), &Filter { chat: Some("b".into()), ..Filter::default() }, ExportFormat::Jsonl);
    assert_eq!(
        serde_json::from_str::<Value>(&text).unwrap(),
        json!({
            "time": "2026-01-01T11:00:00.000Z", "chat": "b", "item": 1, "tool": "terminal", "subject": "git push",
            "class": "EXECUTION", "verdict": "ask", "reason": "Nothing grants this.", "rule": "mode-manual",
            "allowed": true, "by": "phone",
        })
    );
}

#[test]
fn csv_cells_stay_text() {
    for (subject, cell) in [
        ("=1+1", r#""'=1+1""#),
        ("  @SUM(A1)", r#""'  @SUM(A1)""#),
        ("-2", r#""'-2""#),
        ("\t+2", "\"'\t+2\""),
        ("echo \"a,b\"\nls", "\"echo \"\"a,b\"\"\nls\""),
    ] {
        let mut history = History::default();
        history.record("a", 1, NOON, call(subject, Verdict::Ask, None), &[]);
        let text = export(&history, &Filter::default(), ExportFormat::Csv);
        assert_eq!(
            text.split_once("\r\n").unwrap().1,
            format!(
                "\"2026-01-01T12:00:00.000Z\",\"a\",1,\"terminal\",{cell},\"EXECUTION\",\"ask\",\
                 \"Nothing grants this.\",\"mode-manual\",false,\r\n"
            )
        );
    }
}

fn layout() -> Layout {
    let path = |text| AbsPath::new(text).unwrap();
    Layout { roots: vec![path("/project")], home: path("/home/user"), temp: Vec::new() }
}

fn scopes(rule: &str, verdict: Verdict) -> Vec<Scope> {
    let layout = layout();
    let (disk, footprint, tools) = (MemoryDisk::default(), Footprint::default(), ToolMap::default());
    let context = Context { layout: &layout, cwd: &layout.roots[0], disk: &disk, footprint: &footprint, tools: &tools };
    Rule::parse(rule, verdict, context).unwrap().scopes
}

/// What is suggested after these cards, each with the rules that it offered, joined by " + ".
fn suggested(cards: &[(&str, Answerer, bool)], saved: &[(&str, Verdict)]) -> Vec<Suggestion> {
    let mut history = History::default();
    for (item, &(offer, by, allowed)) in (0..).zip(cards) {
        let grant: Vec<_> = offer.split(" + ").flat_map(|rule| scopes(rule, Verdict::Allow)).collect();
        history.record("a", item, NOON, call(offer, Verdict::Ask, None), &grant);
        history.record("a", item, NOON, call(offer, Verdict::Ask, Some((by, allowed))), &[]);
    }
    let mut rules = RuleSet::default();
    for &(rule, verdict) in saved {
        rules.insert(Rule::answered(verdict, scopes(rule, verdict)));
    }
    history.suggestions(&[&rules], &layout())
}

const EDIT: (&str, Answerer, bool) = ("edit .", Answerer::User, true);

#[test]
fn a_habit_is_suggested_with_the_questions_that_it_would_have_spared() {
    let cards = [EDIT, ("edit .", Answerer::Phone, true), ("edit . + fetch example.com", Answerer::User, true)];
    let suggestion = |spared, examples: &[&str]| Suggestion {
        source: "edit .".into(),
        scope: "editing the workspace".into(),
        allowed: 3,
        spared,
        examples: examples.iter().map(ToString::to_string).collect(),
    };
    assert_eq!(suggested(&cards, &[]), [suggestion(2, &["edit ."])]);
    assert_eq!(
        suggested(&cards, &[("fetch example.com", Verdict::Allow)]),
        [suggestion(3, &["edit . + fetch example.com", "edit ."])]
    );
}

#[test]
fn a_rule_that_would_have_spared_no_question_is_not_suggested() {
    assert_eq!(suggested(&[("edit . + edit /etc", Answerer::User, true); 5], &[]), []);
}

#[test]
fn only_the_answers_of_a_person_make_or_break_a_habit() {
    assert_eq!(suggested(&[EDIT, EDIT, ("edit .", Answerer::Rule, true)], &[]), []);
    assert_eq!(suggested(&[("edit .", Answerer::Phone, false), EDIT, EDIT, EDIT], &[]), []);
    assert_eq!(suggested(&[("edit .", Answerer::Timeout, false), EDIT, EDIT, EDIT], &[]).len(), 1);
}

#[test]
fn what_a_saved_rule_speaks_of_is_not_suggested() {
    for verdict in [Verdict::Allow, Verdict::Ask, Verdict::Block] {
        assert_eq!(suggested(&[("edit src", Answerer::User, true); 3], &[("edit /project", verdict)]), []);
    }
}

#[test]
fn what_is_not_ordinary_work_is_not_suggested() {
    for offer in ["edit /etc", "read ~", "tool send_email to someone@example.com"] {
        assert_eq!(suggested(&[(offer, Answerer::User, true); 10], &[]), [], "{offer}");
    }
}

#[test]
fn refused_calls_are_found_by_filter_and_by_word() {
    let mut history = two_chats();
    history.record("a", 3, NOON, call("ls", Verdict::Ask, None), &[]);
    let search = |words: &str| subjects(&history, Filter { search: words.into(), ..Filter::default() });
    assert_eq!(subjects(&history, Filter { allowed: Some(false), ..Filter::default() }), ["git push --force"]);
    assert_eq!([search("Denied"), search("push allowed phone")], [["git push --force"], ["git push"]]);
}

#[test]
fn the_pieces_of_an_export_hold_each_call_once() {
    let mut history = History::default();
    (0..1_600).for_each(|item| history.record("a", item, NOON + u64::from(item / 7), ran("ls"), &[]));
    let text = export(&history, &Filter::default(), ExportFormat::Csv);
    let items: Vec<_> =
        text.lines().skip(1).map(|line| line.split(',').nth(2).unwrap().parse::<u32>().unwrap()).collect();
    assert_eq!(items, Vec::from_iter(0..1_600));
}
