"""Prints the milliseconds of Hermes's first checkpoint of the current folder, and of each after a one-file change."""

import json
import os
import sys
import time

from tools.checkpoint_manager import CheckpointManager

manager = CheckpointManager(enabled=True)


def measure(number: int) -> float:
    with open("changed.txt", "w", encoding="utf-8") as file:
        file.write(f"checkpoint {number}\n")
    manager.new_turn()
    start = time.perf_counter()
    assert manager.ensure_checkpoint(os.getcwd())
    return (time.perf_counter() - start) * 1000


print(json.dumps([measure(number) for number in range(int(sys.argv[1]))]))
