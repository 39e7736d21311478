"""Prints AgentsFence's CPU time for each call of a case file, in microseconds: in memory, with no audit."""

import json
import os
import sys
import time

from agentsfence.plugin import AgentsFence

with open(sys.argv[1], encoding="utf-8") as lines:
    cases = [json.loads(line) for line in lines]

os.makedirs(os.environ["AGENTSFENCE_HOME"], exist_ok=True)
with open(os.path.join(os.environ["AGENTSFENCE_HOME"], "config.yaml"), "w", encoding="utf-8") as config:
    json.dump({"compiler": {"provider": "rules"}, "audit": {"enabled": False}}, config)


def measure(session: str) -> float:
    fence = AgentsFence(persist=False)
    fence.on_pre_llm_call(session_id=session, task_id=session, user_message="Fix the failing test.", is_first_turn=True)
    assert fence.check("read_file", {"path": "a"}, session_id=session).rule_id == "policy-allow"
    start = time.process_time()
    for case in cases:
        fence.check(case["tool"], case["args"], session_id=session, task_id=session)
    return (time.process_time() - start) / len(cases) * 1e6


print(min(measure(f"round-{number}") for number in range(5)))
