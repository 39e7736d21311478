//! Questions on the phone.

use hermes_gate_broker::Answerer::*;
use hermes_gate_broker::{Choice, PhoneStatus};
use serde_json::{Value, json};

use crate::rig::{Rig, TOPIC, phone_settings, with};

fn away(settings: Value) -> Rig {
    let mut rig = Rig::editor();
    rig.send(json!({ "type": "phone", "settings": with(phone_settings(), settings) }));
    rig.send(json!({ "type": "focus", "focused": false }));
    rig
}

fn remarks(rig: &mut Rig) -> String {
    rig.calls().remove(0).card.unwrap().remarks.join(" ")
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
        while rig.request("GET").is_some() {
            rig.respond("GET", code);
            rig.wait(5_000);
        }
        assert!(remarks(&mut rig).contains(words), "{code}");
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
        "The agent wants to delete something.\n\n2 min left. No answer denies it."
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
