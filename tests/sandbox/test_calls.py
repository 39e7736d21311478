"""The supervisor does each change to a file in its caller's name, so the result must be the kernel's own."""

import os
import shutil
from pathlib import Path

from harness import GATE
from plot import Plot

SEED = int(os.environ.get("HERMES_GATE_SEED", "1"))
ROUNDS = int(os.environ.get("HERMES_GATE_ROUNDS", "6"))
CALLS = 1000


def listing(plot):
    return plot.bare(
        "find . -name .git -prune -o -printf '%p %y %m %l\\n' -type f -printf '%p %s %n\\n' | sort | cat -v"
    )


def test_random_calls_end_as_without_the_sandbox_and_are_undone():
    with Plot() as bare, Plot() as confined:
        script = Path(__file__).with_name("calls.py").read_text()
        programs = bare.program(script), confined.program(script)
        before = listing(confined)
        for seed in range(SEED, SEED + ROUNDS):
            expected = bare.bare(f"{programs[0]} {seed} {CALLS}").splitlines()
            assert confined.quietly(f"{programs[1]} {seed} {CALLS}").splitlines() == expected, f"seed {seed}"
            assert listing(confined) == listing(bare), f"seed {seed}"
            confined.bare(f"{GATE.resolve()} undo")
            assert listing(confined) == before, f"seed {seed}"
            shutil.rmtree(bare.work / "deep")
