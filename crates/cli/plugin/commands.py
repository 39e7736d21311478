"""Subcommands of `hermes`. Each ends the process itself, since Hermes drops what a handler returns."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable
from typing import Any

from . import child, daemon
from .hermes import dispatch, parts, profile
from .link import GateError, Link


def register(ctx: Any, start_gate: Callable[[], Link]) -> None:
    ctx.register_cli_command("ntfy-approval", "Set up or test approvals from your phone", _ntfy_arguments, _ntfy)
    ctx.register_cli_command(
        "gate-status", "Report to `hermes-gate doctor`", lambda _: None, lambda _: _status(ctx, start_gate)
    )


def _ntfy_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("setup", "test"), help="make a topic, or send a sample request")
    parser.add_argument("options", nargs=argparse.REMAINDER, help="as for `hermes-gate ntfy`, such as --server URL")


def _ntfy(args: argparse.Namespace) -> None:
    try:
        command = [child.program(), "ntfy", args.action, *args.options]
        sys.exit(subprocess.call(command, env={**os.environ, "HERMES_HOME": profile.home()}))
    except (OSError, GateError) as error:
        sys.exit(f"hermes-gate: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _status(ctx: Any, start_gate: Callable[[], Link]) -> None:
    try:
        problem = start_gate().failure
    except GateError as error:
        problem = str(error)
    report = {
        "problem": problem,
        "hermes": profile.version(),
        "rival": dispatch.has_rival(ctx),
        "parts": parts.report(),
        "tools": parts.TOOL_NAMES() or [],
        "backend": profile.setting("terminal.backend"),
        "gateway": daemon.status(),
        "model": profile.model_settings(),
    }
    print(json.dumps(report))
    sys.exit(1 if problem else 0)
