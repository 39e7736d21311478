//! Searches and long chats are read in slices.

use hermes_gate_broker::Reply;
use serde_json::json;

use crate::rig::Rig;

fn found(rig: &mut Rig, search: &str) -> Vec<String> {
    let Reply::Chats { chats } = rig.ask(json!({ "type": "chats", "search": search })) else { panic!() };
    chats.into_iter().map(|chat| chat.id).collect()
}

#[test]
fn a_chat_is_found_by_all_the_words_of_its_messages_and_calls() {
    let mut rig = Rig::editor();
    rig.say("Mend the Login page");
    rig.run("npm run build:web");
    rig.send(json!({ "type": "prompt", "chat": "d", "text": "the login test", "attachments": [] }));
    let searches = ["page login", "BUILD:web mend", "test login", "login nowhere"];
    assert_eq!(searches.map(|search| found(&mut rig, search).concat()), ["c", "c", "d", ""]);
    rig.say("nowhere else");
    assert_eq!(found(&mut rig, "login nowhere"), ["c"]);
}

#[test]
fn a_long_journal_takes_several_slices_and_none_of_it_is_lost() {
    let mut rig = Rig::editor();
    rig.set_mode("autoApprove");
    rig.say("go");
    for _ in 0..100 {
        let id = rig.run("ls");
        rig.done(id, &"a line\n".repeat(2_000));
    }
    let mut rig = rig.crash();
    let activity = json!({ "type": "activity", "filter": { "search": "" }, "offset": 0, "limit": 1 });
    for query in [&activity, &json!({ "type": "timeline", "chat": "c", "limit": 1 })] {
        assert_eq!([rig.ask_once(query), rig.ask_once(query)], [Reply::Later, Reply::Later]);
    }
    // A call that comes in the middle of that is judged on the whole chat.
    rig.run("ls");
    assert!(matches!(rig.ask(activity), Reply::Activity { total: 101, .. }) && rig.calls().len() == 101);
}
