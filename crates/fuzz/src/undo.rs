//! The records of one step of undo's store, a line each. The same bytes are also read as git's index.

use std::fs;

use hermes_gate_action::paths::AbsPath;
use hermes_gate_undo::{Choices, Place, Recorder, Reply, Request, Selection, Service, Ticket, Wanted, fold_index};
use serde_json::{Value, json};

const STEP: &str = "0000000000001-0000001-c";
const PACK: &str = "old text\n";

pub fn read(input: &[u8]) {
    fold_index(input, |count: &mut usize, _| *count += 1);

    let folder = tempfile::tempdir().unwrap();
    let home = AbsPath::new(folder.path().canonicalize().unwrap().to_str().unwrap()).unwrap();
    let (root, outside) = (home.join("ws"), home.join("outside"));
    for folder in [root.join("d"), root.join(".git"), outside.clone()] {
        fs::create_dir_all(folder.as_str()).unwrap();
    }
    fs::write(root.join("a").as_str(), "new text\n").unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink("../outside", root.join("link").as_str()).unwrap();
    let roots = vec![root.clone()];
    let place = Place { store: home.join("store"), max_bytes: 1 << 20, keep_days: 1, roots, home, scratch: Vec::new() };

    let mut recorder = Recorder::new(Ticket { place: place.clone(), step: STEP.into(), about: Default::default() });
    recorder.before(hermes_gate_undo::Upcoming::Write(root.join("a").as_str().as_ref())).unwrap();
    drop(recorder);
    let workspace = fs::read_dir(place.store.join("workspaces").as_str()).unwrap().next().unwrap().unwrap();
    let step = workspace.path().join("steps").join(STEP);
    let records = input.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
    let log: String = records.filter_map(|record| placed(record, &root)).map(line).collect();
    fs::write(step.join("log.jsonl"), log).unwrap();
    fs::write(step.join("1.pack"), PACK).unwrap();

    let (mut service, wanted) = (Service::default(), |selection| Wanted::all(place.clone(), selection));
    service.handle(Request::History(place.clone()));
    service.handle(Request::Changes(wanted(Selection::LatestTurn)));
    service.handle(Request::Sides(Wanted { path: Some(root.join("a").to_string()), ..wanted(Selection::LatestCall) }));
    for selection in [Selection::Step(STEP.into()), Selection::LatestUndo] {
        let Reply::Plan(plan) = service.handle(Request::Preview(wanted(selection.clone()))) else { continue };
        let overwrite = plan.files.into_iter().map(|file| file.id).collect();
        service.handle(Request::Restore(wanted(selection), Choices { overwrite, keep: Vec::new() }));
    }
    assert!(fs::read_dir(outside.as_str()).unwrap().next().is_none(), "nothing is written through a link");
}

/// `record` with `root` in place of each `~`. `None` if it could name any other place, since restores really write.
fn placed(record: Value, root: &AbsPath) -> Option<Value> {
    Some(match record {
        Value::String(text) if text.contains("..") || text.starts_with(['/', '\\']) || text.contains(':') => {
            return None;
        }
        Value::String(text) => text.strip_prefix("~/").map_or(json!(text), |below| json!(format!("{root}/{below}"))),
        // A list of numbers may be a path's bytes.
        Value::Array(items) if items.len() > 2 && items.iter().all(Value::is_number) => return None,
        Value::Array(items) if items.first().is_some_and(|first| *first == b'/') => return None,
        Value::Array(items) => items.into_iter().map(|item| placed(item, root)).collect::<Option<_>>()?,
        Value::Object(members) => {
            members.into_iter().map(|(name, value)| Some((name, placed(value, root)?))).collect::<Option<_>>()?
        }
        other => other,
    })
}

fn line(record: Value) -> String {
    let rest = format!(r#""v":1,"is":{record}}}"#);
    format!("{{\"sum\":\"{:08x}\",{rest}\n", crc32fast::hash(rest.as_bytes()))
}
