"""Prints AgentsFence's CPU time for each call in a file of chats, in microseconds: in memory, with no audit."""

import json
import os
import sys
import time

from agentsfence.plugin import AgentsFence

with open(sys.argv[1], encoding="utf-8") as lines:
    chats = [json.loads(line)["steps"] for line in lines]

os.makedirs(os.environ["AGENTSFENCE_HOME"], exist_ok=True)
with open(os.path.join(os.environ["AGENTSFENCE_HOME"], "config.yaml"), "w", encoding="utf-8") as config:
    json.dump({"compiler": {"provider": "rules"}, "audit": {"enabled": False}}, config)


def measure() -> float:
    fence = AgentsFence(persist=False)
    fence.on_pre_llm_call(session_id="-", task_id="-", user_message="Fix the failing test.", is_first_turn=True)
    assert fence.check("read_file", {"path": "a"}, session_id="-").rule_id == "policy-allow"
    calls = 0
    start = time.process_time()
    for number, steps in enumerate(chats):
        ids = {"session_id": str(number), "task_id": str(number)}
        for step in steps:
            if "say" in step:
                fence.on_pre_llm_call(user_message=step["say"], is_first_turn=step is steps[0], **ids)
            else:
                fence.check(step["tool"], step["args"], **ids)
                calls += 1
    return (time.process_time() - start) / calls * 1e6


print(min(measure() for _ in range(3)))
