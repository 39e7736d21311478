name: hermes-gate
version: 0.2.0
description: Puts every tool call through Hermes Gate
provides_hooks:
  - pre_tool_call
  - post_tool_call
  - pre_llm_call
  - subagent_start
  - on_session_end
  - on_session_finalize
