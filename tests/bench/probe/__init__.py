"""Takes commands through Hermes's own hooks in the middle of a real turn, without running them, and notes the times.

It reads `job.json` in the profile and writes `timings.json` beside it. `gaps.jsonl` gets the time from each
reply of the model to the next request. All times are in milliseconds.
"""

import json
import os
import time
from pathlib import Path

from hermes_cli.middleware import run_tool_execution_middleware
from hermes_cli.plugins import invoke_hook

PROFILE = Path(os.environ["HERMES_HOME"])
RESULT = json.dumps({"output": "src/core.py: a line of output\n" * 20, "exit_code": 0, "error": None})
replies = []


def now():
    return time.time() * 1000


def pass_call(command, ids):
    args, reached = {"command": command}, []
    asked = now()
    objections = invoke_hook("pre_tool_call", tool_name="terminal", args=args, **ids)
    assert not objections, objections
    run_tool_execution_middleware("terminal", args, lambda _: reached.append(now()) or RESULT, **ids)
    invoke_hook("post_tool_call", tool_name="terminal", args=args, result=RESULT, status="ok", duration_ms=1, **ids)
    return {"asked": asked, "allowed": reached[0], "ended": now()}


def before_request(task_id, session_id, **_):
    if replies:
        with (PROFILE / "gaps.jsonl").open("a") as gaps:
            print(now() - replies[-1], file=gaps)
    job = PROFILE / "job.json"
    if not job.exists():
        return
    commands, pause = json.loads(job.read_text())
    job.unlink()
    calls = []
    try:
        for command in commands:
            # Real calls come apart, so each finds the gate asleep.
            time.sleep(pause / 1000)
            ids = {"task_id": task_id, "session_id": session_id, "tool_call_id": f"call-{time.time_ns()}"}
            calls.append(pass_call(command, ids))
        outcome = {"calls": calls}
    except Exception as error:
        outcome = {"error": repr(error)}
    (PROFILE / "timings.json").write_text(json.dumps(outcome))


def after_request(**_):
    replies.append(now())
    (PROFILE / "answered.json").write_text(json.dumps(replies[-1]))


def register(ctx):
    ctx.register_hook("pre_api_request", before_request)
    ctx.register_hook("post_api_request", after_request)
