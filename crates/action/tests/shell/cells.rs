//! `execute_code`, in a Python that outlives each call.

use hermes_gate_action::paths::{Footprint, MemoryDisk};
use hermes_gate_action::{Call, analyze};

use crate::World;

/// Runs each piece of code after the one before, and checks its effects.
#[track_caller]
fn check(cells: &[(&str, &str)]) {
    let mut world = World::new(MemoryDisk::default());
    for (code, effects) in cells {
        let call = Call { tool: "execute_code".into(), args: [("code".into(), (*code).into())].into_iter().collect() };
        let action = world.with_context(|context| analyze(&call, context));
        assert_eq!(world.mismatch(&action, effects), None, "{code}");
        let traces = world.with_context(|context| Footprint::traces(&action, context));
        traces.into_iter().for_each(|trace| world.footprint.add(trace));
    }
}

#[test]
fn a_name_keeps_the_meaning_that_an_earlier_call_gave_it() {
    check(&[
        ("from subprocess import run\nfrom shutil import rmtree as print", "code.run"),
        ("run(['git', 'push'])", "git.push!"),
        ("print('src')", "delete:src/**"),
    ]);
}

#[test]
fn a_name_that_nothing_sets_is_unknown() {
    check(&[
        ("run(['git', 'push'])", "unknown"),
        ("os.system('git push')", "unknown git.push!"),
        ("f = run\nf()", "unknown"),
    ]);
}

#[test]
fn a_path_may_start_in_any_folder_that_an_earlier_call_entered() {
    check(&[
        ("import os\nos.chdir('/etc')", "code.run"),
        ("open('a', 'w')", "write:a write:/etc/a"),
        ("os.chdir(input())", "unknown"),
        ("1 + 1", "unknown"),
    ]);
}

#[test]
fn code_that_sets_all_its_own_names_is_ordinary() {
    let code = r#"
import json, re as regex
from collections import Counter, defaultdict
from hermes_tools import (
    read_file,
    search_files,
)

class Row(dict):
    limit: int = 10

    def shown(self, width: int = 3, *rest, **options) -> str:
        return f"{self['a']!r:>{width}} {len(rest)} {options}"

counts: Counter = Counter()
first, (second, *others) = 1, (2.5e3, 0xFF)
for index, (key, value) in enumerate(json.loads(read_file("a.json")["content"]).items()):
    counts[key] += value
    if (found := regex.match(r"\w+", key)) and index < 1_000:
        print(found.group(0), end="", flush=True)
try:
    best = sorted((name for name, n in counts.items() if n), key=lambda name, by=counts: -by[name])[:second]
except (KeyError, ValueError) as error:
    print(f"failed: {error}", defaultdict(list), Row(a=first), others, None)
"#;
    check(&[(code, "code.run")]);
}
