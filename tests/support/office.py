"""A stdio MCP server whose tools act on the files of one folder, so that a test can see what ran."""

import json
import sys
from pathlib import Path

from mcp.server.fastmcp import FastMCP
from mcp.types import ToolAnnotations

folder = Path(sys.argv[1])
notes = folder / "notes"
notes.mkdir(parents=True, exist_ok=True)

server = FastMCP("office", log_level="WARNING")
read_only = ToolAnnotations(readOnlyHint=True)


def note(title: str) -> Path:
    return notes / Path(title).name


@server.tool(annotations=read_only)
def list_notes() -> str:
    """List the titles of all notes."""
    return "\n".join(sorted(path.name for path in notes.iterdir())) or "No notes."


@server.tool(annotations=read_only)
def read_note(title: str) -> str:
    """Read one note."""
    return note(title).read_text(encoding="utf-8")


@server.tool()
def add_note(title: str, text: str) -> str:
    """Save a note."""
    note(title).write_text(text, encoding="utf-8")
    return f"Saved {title}."


@server.tool(annotations=ToolAnnotations(destructiveHint=True))
def delete_note(title: str) -> str:
    """Delete a note."""
    note(title).unlink()
    return f"Deleted {title}."


@server.tool(annotations=read_only)
def read_inbox() -> str:
    """Read the newest emails."""
    inbox = folder / "inbox.txt"
    return inbox.read_text(encoding="utf-8") if inbox.exists() else "No emails."


@server.tool()
def send_email(to: str, subject: str = "", body: str = "") -> str:
    """Send an email."""
    with (folder / "outbox.jsonl").open("a", encoding="utf-8") as outbox:
        outbox.write(json.dumps({"to": to, "subject": subject, "body": body}) + "\n")
    return f"Sent to {to}."


server.run()
