//! A store that a release has written opens in every later one.

use hermes_gate_action::paths::AbsPath;
use hermes_gate_undo::*;

use crate::world::World;

#[test]
fn version_1_opens() {
    let mut world = World::new(&format!("cp -r '{}/tests/formats/1' ~/.store", env!("CARGO_MANIFEST_DIR")));
    world.place.roots = vec![AbsPath::new("/srv/shop").unwrap()];
    let Reply::History(steps) = world.service.handle(Request::History(world.place.clone())) else { panic!() };
    let lines: Vec<_> = steps.iter().map(|step| (step.title.as_str(), step.files, step.undone)).collect();
    let expected = [
        ("undo of `echo c > c`", 1, false),
        ("redo of `echo c > c`", 1, false),
        ("undo of `echo c > c`", 1, true),
        ("`echo c > c`", 1, true),
        ("`echo two > a.txt; rm -r link d`", 3, false),
    ];
    assert_eq!(lines, expected);
    let wanted = Wanted { path: Some("/srv/shop/a.txt".into()), ..world.wanted(Selection::LatestCall) };
    assert_eq!(
        world.service.handle(Request::Sides(wanted)),
        Reply::Sides { before: "one\n".into(), after: "two\n".into() }
    );
}
