//! The store's size and age.

use hermes_gate_undo::*;

use crate::world::{World, compared, overwrite};

const MEGABYTE: u64 = 1 << 20;

fn small(script: &str) -> World {
    let mut world = World::new(script);
    world.place.max_bytes = MEGABYTE;
    world
}

#[test]
fn the_oldest_steps_make_room_and_are_then_not_half_undone() {
    let mut world = small("");
    for _ in 0..20 {
        world.call("head -c 100000 /dev/urandom > data");
        assert!(world.store_bytes() <= MEGABYTE);
    }
    let whole = world.wanted(Selection::Calls { chat: "c".into(), items: 0..=20, known: 20 });
    let reply = world.service.handle(Request::Restore(whole, Choices::default()));
    assert!(matches!(&reply, Reply::Failed(cause) if cause.contains("no longer kept")), "{reply:?}");
    assert_eq!(world.undo().files.len(), 1);
}

#[test]
fn steps_expire() {
    let mut world = small("");
    world.call("echo 1 > a");
    world.sh("find ~/.store -type f -exec touch -d '8 days ago' {} +; rm ~/.store/tally");
    world.call("echo 2 > b");
    let Reply::History(steps) = world.service.handle(Request::History(world.place.clone())) else { panic!() };
    assert_eq!(steps.iter().map(|step| step.title.as_str()).collect::<Vec<_>>(), ["echo 2 > b"]);
}

#[test]
fn a_file_that_does_not_fit_is_never_lost_in_silence() {
    let mut world = small("head -c 2000000 /dev/urandom > large; echo small > small");
    let named = vec![world.named("large", false)];
    let whole = Watched { workspace: Comparison::Whole, ..compared() };
    for watched in [Watched { named: named.clone(), ..Watched::default() }, Watched { named, ..compared() }, whole] {
        let (ticket, reply) = world.begin("rm large", watched);
        let is_told = |cause: &str| cause.contains("large can be kept") && cause.contains("undo.max_bytes");
        assert!(matches!(&reply, Reply::Failed(cause) if is_told(cause)), "{reply:?}");
        assert!(world.end(ticket).is_empty());
    }

    let summary = world.call("rm large small");
    assert_eq!(summary.files.iter().map(|file| file.kept).collect::<Vec<_>>(), [false, true]);
    assert!(world.undo().lasting[0].ends_with("large was kept."));
    assert_eq!(world.sh("cat *"), "small\n");
}

#[test]
fn an_undo_that_could_not_be_redone_needs_the_users_word() {
    let mut world = small("");
    world.call("head -c 2000000 /dev/urandom > large");
    let seen = world.conflicts(world.all_calls());
    assert_eq!(seen[0].conflict, Some(Conflict::NoRedo));
    world.restore(world.all_calls(), overwrite(&seen));
    assert_eq!(world.sh("ls"), "");
}
