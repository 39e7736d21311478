//! Mutated commands, scripts and makefiles never make the analysis panic or come up empty.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hermes_gate_action::paths::MemoryDisk;

use crate::{World, mutated, random_run, table_examples};

const PIECES: &[&str] = &[
    "'",
    "\"",
    "`",
    "\\",
    "\n",
    "\r\n",
    "\t",
    " ",
    "$",
    "$(",
    "${",
    "$((",
    "$'",
    "$[",
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    "[[ ",
    "<",
    ">",
    "<<",
    "<<E\n",
    "<<<",
    "<(",
    "|",
    "&",
    ";",
    "&&",
    "#",
    "~",
    "*",
    "?",
    "!",
    "=",
    ",",
    "..",
    ":",
    "%",
    "/",
    "-",
    "--",
    "@",
    ".",
    "é",
    "\\é",
    "計",
    "\u{feff}",
    "99999999999999999999",
    "$@",
    "$1",
    "for a in ",
    "; do ",
    "; done",
    "f'{",
    "lambda ",
    "def f(",
    " as ",
    "import ",
];
const SEEDS: &[&str] = &[
    "a=(x y); for b in \"${a[@]}\" {01..3} ~/c; do case $b in x) cd \"${b%.*}\";; esac; done > a 2>&1",
    "f() { local a=${1:-b}; shift; return; }; while read -r l; do f $((l++)) `ls`; done < <(ls) | tee a",
    "cat <<-E > a.sh\n\t$HOME \\$a $(echo b)\n\tE\ntrap 'rm a' EXIT; . ./a.sh; printf '%s\\n' $'a\\tb' | sh",
    "python - <<'E'\nimport os.path as p\nfrom pathlib import Path\ndef f(a, b=1):\n  open(p.join(a, f'{b!r}'), 'w')\nfor x in ['a']: f(x); Path(x).parent.unlink()\nE",
    "node - <<'E'\nconst { rm: r } = require('fs'); import * as p from 'path'\nfor (const a of [`${1}/`]) r(p.join(a), /[/]/g) // a\nE",
    "cat > Makefile <<'E'\nA := $(shell ls) b\ndefine B\n@rm $(A:.c=.o)\nendef\nall: $(A) ; $(B)\n%.o: %.c\n\t$(CC) $< -o $@\nE\nmake",
];

#[test]
fn plain_commands_mean_the_same_with_and_without_the_parser() {
    let (mut random, rounds) = random_run(2000);
    let (world, examples) = (World::new(MemoryDisk::default()), table_examples());
    for _ in 0..rounds {
        let command = mutated(
            &examples[random.usize(..examples.len())].0,
            &[" ", "'", "\"", "|", " | ", "=", "a", "time "],
            &mut random,
        );
        // A line feed sends any command to the parser.
        let [short, parsed] = [world.run(&command), world.run(&format!("\n{command}"))];
        assert!(short.effects().eq(parsed.effects()), "{command:?}");
    }
}

#[test]
fn no_input_breaks_the_analysis() {
    let (mut random, rounds) = random_run(4000);
    let (world, examples) = (World::new(MemoryDisk::default()), table_examples());
    for _ in 0..rounds {
        let seed = if random.bool() {
            SEEDS[random.usize(..SEEDS.len())]
        } else {
            &examples[random.usize(..examples.len())].0
        };
        let mut command = mutated(seed, PIECES, &mut random);
        while random.bool() {
            command = mutated(&command, PIECES, &mut random);
        }
        let action = catch_unwind(AssertUnwindSafe(|| world.run(&command)));
        assert!(action.is_ok_and(|action| !action.parts.is_empty()), "{command:?}");
    }
}
