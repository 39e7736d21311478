"""A stdio MCP server whose tools act on the files of one folder, so that a test can see what ran."""

import json
import sys
from pathlib import Path

from mcp.server.fastmcp import FastMCP

folder = Path(sys.argv[1])
notes = folder / "notes"
notes.mkdir(parents=True, exist_ok=True)

server = FastMCP("office", log_level="WARNING")


@server.tool()
def add_note(title: str, text: str) -> str:
    """Save a note."""
    (notes / Path(title).name).write_text(text, encoding="utf-8")
    return f"Saved {title}."


@server.tool()
def send_email(to: str, subject: str = "", body: str = "") -> str:
    """Send an email."""
    with (folder / "outbox.jsonl").open("a", encoding="utf-8") as outbox:
        outbox.write(json.dumps({"to": to, "subject": subject, "body": body}) + "\n")
    return f"Sent to {to}."


server.run()
