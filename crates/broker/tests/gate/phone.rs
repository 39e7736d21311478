//! Questions on the phone.

use hermes_gate_broker::Answerer::*;
use hermes_gate_broker::{Choice, Delivery, PhoneStatus};
use serde_json::{Value, json};

use crate::rig::{Rig, TOPIC, phone_settings, with};

fn away(settings: Value) -> Rig {
    let mut rig = Rig::editor();
    rig.send(json!({ "type": "phone", "settings": with(phone_settings(), settings) }));
    rig.send(json!({ "type": "focus", "focused": false }));
    rig
}

fn delivery(rig: &mut Rig) -> String {
    match rig.calls().remove(0).card.unwrap().phone {
        None => "not rung".into(),
        Some(Delivery::Sent) => "sent".into(),
        Some(Delivery::Retrying { cause }) => format!("retrying: {cause}"),
        Some(Delivery::Failed { cause }) => format!("failed: {cause}"),
    }
}

fn refuse_connection(rig: &mut Rig) {
    rig.http(&rig.request("GET").unwrap().0, json!({ "type": "failed", "cause": "connect ECONNREFUSED 127.0.0.1:9" }));
}

#[test]
fn each_button_answers_and_all_traffic_ends() {
    for (label, allowed, next) in
        [("Approve once", true, None), ("Approve for session", true, Some(true)), ("Deny", false, None)]
    {
        let mut rig = away(json!({}));
        rig.run("git status");
        let notification = rig.notification();
        rig.tap(&notification, label);
        assert_eq!(rig.outcomes(), [Some((Phone, allowed))]);
        assert!(rig.respond("DELETE", 200).url.ends_with(notification["sequence_id"].as_str().unwrap()));
        assert_eq!((rig.open.len(), rig.wake_at), (0, None));
        let id = rig.run("git status");
        assert_eq!(rig.verdict(id), next);
    }
}

#[test]
fn a_focused_window_gets_twenty_seconds_first() {
    let mut rig = away(json!({}));
    rig.send(json!({ "type": "focus", "focused": true }));
    rig.run("ls");
    rig.wait(19_999);
    assert!(rig.open.is_empty());
    rig.wait(1);
    assert!(rig.notification()["message"].as_str().unwrap().ends_with("1 min 40 s left. No answer denies it."));
}

#[test]
fn every_other_ending_deletes_the_notification_and_spends_its_codes() {
    let endings: [fn(&mut Rig); 3] = [
        |rig| rig.click("rejectOnce"),
        |rig| rig.send(json!({ "type": "stop", "chat": "c" })),
        |rig| {
            rig.now += 120_000;
            rig.send(json!({ "type": "tick" }));
        },
    ];
    for ending in endings {
        let mut rig = away(json!({}));
        let id = rig.run("ls");
        let old = rig.notification();
        ending(&mut rig);
        rig.respond("DELETE", 200);
        rig.say("again");
        let next = rig.run("ls");
        rig.notification();
        rig.tap(&old, "Approve once");
        assert_eq!((rig.verdict(id), rig.verdict(next)), (Some(false), None));
    }
}

#[test]
fn a_deletion_waits_for_the_publication() {
    let mut rig = away(json!({}));
    rig.run("ls");
    rig.stream("open", "");
    rig.click("rejectOnce");
    assert!(rig.request("DELETE").is_none());
    rig.respond("POST", 200);
    assert!(rig.request("DELETE").is_some());
}

#[test]
fn the_first_tap_wins_and_the_next_question_still_waits() {
    let mut rig = away(json!({}));
    let ids = [rig.run("ls"), rig.run("whoami")];
    let first = rig.notification();
    assert!(rig.request("POST").is_none());
    ["", "approve", "{}"].into_iter().for_each(|junk| rig.stream("message", junk));
    rig.stream("message_delete", first["actions"][0]["body"].as_str().unwrap());
    assert_eq!(rig.verdict(ids[0]), None);
    ["Approve once", "Approve once", "Deny"].into_iter().for_each(|label| rig.tap(&first, label));
    assert_eq!(ids.map(|id| rig.verdict(id)), [Some(true), None]);
    assert!(rig.notification()["message"].as_str().unwrap().contains("whoami"));
}

#[test]
fn a_lost_connection_is_made_again_from_the_servers_time() {
    let mut rig = away(json!({}));
    let id = rig.run("ls");
    let notification = rig.notification();
    for _ in 0..6 {
        rig.http(&rig.request("GET").unwrap().0, json!({ "type": "failed", "cause": "reset" }));
        rig.wait(5_000);
    }
    assert!(rig.request("GET").unwrap().1.url.ends_with("-reply/json?since=77"));
    rig.tap(&notification, "Approve once");
    assert_eq!(rig.verdict(id), Some(true));
}

#[test]
fn a_server_that_refuses_shows_on_a_card_that_still_works() {
    for (code, words) in [(302, "never followed"), (401, "token"), (403, "access"), (429, "quota"), (500, "HTTP 500")] {
        let mut rig = away(json!({}));
        let id = rig.run("ls");
        rig.respond("GET", code);
        assert!(delivery(&mut rig).contains(words), "{code}");
        rig.click("allowOnce");
        assert_eq!(rig.verdict(id), Some(true));
    }
}

#[test]
fn a_short_topic_is_used_only_where_strangers_are_refused() {
    for (code, sent) in [(200, false), (403, true)] {
        let mut rig = away(json!({ "topic": "short", "token": "tk_1" }));
        rig.run("ls");
        let probe = rig.respond("GET", code);
        assert_eq!((probe.url.as_str(), probe.headers.len()), ("https://ntfy.test/short/auth", 0));
        rig.stream("open", "");
        assert_eq!(rig.request("POST").is_some(), sent);
    }
}

#[test]
fn unsafe_settings_are_refused_with_the_cause() {
    let long = "a".repeat(59);
    for (key, value, words) in [
        ("topic", "short", "under 16"),
        ("topic", &long, "over 58"),
        ("topic", "a/b", "letters"),
        ("server", "ftp://a", "http"),
        ("priority", "loud", "urgent"),
    ] {
        let PhoneStatus::Failed { cause } = away(json!({ key: value })).status.phone else { panic!("{value}") };
        assert!(cause.contains(words), "{cause}");
    }
}

#[test]
fn a_notification_fits_and_holds_no_secret() {
    for filler in ["計画✅", "\"\\", "\u{1}"] {
        let mut rig = away(json!({ "token": "opaque-one" }));
        rig.run(&format!("mysql --password=hunter22 opaque-one {TOPIC} résumé {}", filler.repeat(50_000)));
        let notification = rig.notification();
        let message = notification["message"].as_str().unwrap();
        assert!(message.len() <= 2_500 && notification.to_string().len() < 8_192);
        assert!(message.contains("résumé") && message.contains("more characters]") && message.contains("2 min left"));
        assert!(
            !message.contains(TOPIC)
                && !["hunter22", "opaque-one"].iter().any(|secret| notification.to_string().contains(secret))
        );
    }
    let mut rig = away(json!({ "sendCommand": false }));
    rig.run("rm -rf payroll");
    assert_eq!(
        rig.notification()["message"],
        "The agent wants to delete something.\n\nApprove for session also allows: calls like this one.\n\n2 min left. No answer denies it."
    );
}

#[test]
fn a_tap_for_a_file_that_has_changed_asks_again() {
    let mut rig = away(json!({}));
    let id = rig.call("write_file", json!({ "path": "a.txt", "content": "new" }));
    let first = rig.notification();
    rig.machine.put("/ws/a.txt", "mine");
    rig.tap(&first, "Approve once");
    assert_eq!(rig.verdict(id), None);
    let second = rig.notification();
    rig.tap(&second, "Approve once");
    assert_eq!(rig.verdict(id), Some(true));
}

#[test]
fn a_test_reports_its_tap() {
    let mut rig = away(json!({}));
    rig.send(json!({ "type": "testPhone" }));
    let notification = rig.notification();
    assert_eq!(rig.status.phone, PhoneStatus::Testing);
    rig.tap(&notification, "Approve for session");
    assert_eq!(rig.status.phone, PhoneStatus::Tested { choice: Choice::AllowSession });
}

#[test]
fn a_server_that_is_away_is_tried_until_the_deadline_and_the_card_says_so() {
    let mut rig = away(json!({}));
    let id = rig.run("ls");
    let mut notifications = Vec::new();
    for _ in 0..2 {
        for _ in 0..8 {
            refuse_connection(&mut rig);
            rig.wait(5_000);
        }
        assert!(delivery(&mut rig).starts_with("retrying: no server answers"));
        notifications.push(rig.notification());
        assert_eq!((delivery(&mut rig).as_str(), &rig.status.phone), ("sent", &PhoneStatus::Ready));
    }
    assert_eq!(notifications[0]["sequence_id"], notifications[1]["sequence_id"]);
    rig.tap(&notifications[0], "Approve once");
    assert_eq!(rig.verdict(id), Some(true));
}

#[test]
fn a_stream_that_is_cut_and_comes_back_rings_no_second_time() {
    let mut rig = away(json!({}));
    rig.run("ls");
    rig.notification();
    for _ in 0..5 {
        rig.http(&rig.request("GET").unwrap().0, json!({ "type": "end" }));
        rig.wait(5_000);
        rig.stream("open", "");
    }
    assert_eq!((delivery(&mut rig).as_str(), rig.request("POST")), ("sent", None));
}

#[test]
fn a_real_question_takes_the_place_of_a_test() {
    let mut rig = away(json!({}));
    rig.send(json!({ "type": "testPhone" }));
    let test = rig.notification();
    let id = rig.run("whoami");
    let real = rig.notification();
    rig.tap(&test, "Approve once");
    assert_eq!((rig.verdict(id), &rig.status.phone), (None, &PhoneStatus::Ready));
    rig.tap(&real, "Approve once");
    assert_eq!(rig.verdict(id), Some(true));
}

#[test]
fn an_edit_is_sent_as_its_path_and_size_with_the_words_of_its_grant() {
    let calls = [
        ("write_file", json!({ "path": "plans.md", "content": "merger\nwith\nrival\n" }), "plans.md: +3 -1 lines"),
        ("patch", json!({ "path": "plans.md", "old_string": "layoffs", "new_string": "merger" }), "+1 -1 lines"),
        ("mcp__fs__write_file", json!({ "path": "/ws/plans.md", "content": "merger" }), "plans.md"),
    ];
    for (tool, args, words) in calls {
        let mut rig = away(json!({}));
        rig.machine.put("/ws/plans.md", "layoffs\n");
        rig.call(tool, args);
        let grant = rig.calls().remove(0).card.unwrap().grant.join(", ");
        let message = rig.notification()["message"].as_str().unwrap().to_owned();
        assert!(message.contains(words) && message.contains(&format!("also allows: {grant}.")), "{message}");
        assert!(!message.contains("merger") && !message.contains("layoffs"), "{message}");
    }
}

#[test]
fn all_of_a_profiles_settings_are_read() {
    let mut rig = Rig::editor();
    let settings = "plugins: {entries: {ntfy-approval: {settings: {priority: low, send_command: false}}}}";
    rig.machine.put("/home/u/.hermes/config.yaml", settings);
    let reply = serde_json::to_value(rig.ask(json!({ "type": "profilePhone" }))).unwrap();
    assert_eq!((&reply["priority"], &reply["sendCommand"]), (&json!("low"), &json!(false)));
}
