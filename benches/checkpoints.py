"""Reads the real sessions on a repository's checkpoint branch, as the events that a hook sees."""

import json
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

BRANCH = "entire/checkpoints/v1"
HARNESSES = {"Claude Code": "claude-code", "Codex": "codex"}
Json = dict[str, Any]


@dataclass
class Event:
    """A prompt, or a tool's call with its result."""

    name: str
    prompt: str = ""
    tool: str = ""
    tool_input: Json = field(default_factory=dict)
    output: str = ""
    has_failed: bool = False


@dataclass
class Session:
    id: str
    harness: str
    started: str
    transcript: str
    events: list[Event]


def git(repository: Path, *arguments: str) -> str:
    command = ["git", "-C", str(repository), *arguments]
    return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")


def sessions(repository: Path, checkout: Path) -> list[Session]:
    """The oldest first, each as if it had run in `checkout`."""
    longest: dict[str, tuple[int, str, str]] = {}
    for line in git(repository, "ls-tree", "-rl", BRANCH).splitlines():
        _, _, blob, size, path = line.split(None, 4)
        if path.endswith("/full.jsonl") and size.isdigit():
            about = git(repository, "show", f"{BRANCH}:{Path(path).with_name('metadata.json')}")
            session, agent = json.loads(about)["session_id"], json.loads(about).get("agent")
            if agent in HARNESSES:
                version = (int(size), blob, HARNESSES[agent])
                longest[session] = max(version, longest.get(session, version))
    found = []
    for session, (_, blob, harness) in longest.items():
        text = git(repository, "cat-file", "blob", blob)
        folder = re.search(r'"cwd": ?"([^"]+)"', text)
        started = re.search(r'"timestamp": ?"([^"]+)"', text)
        if folder and started:
            text = text.replace(folder[1], str(checkout))
            read = claude_events if harness == "claude-code" else codex_events
            events = read(records(text))
            for number, event in enumerate(events):
                event.name = f"{session[-6:]}.{number}"
            found.append(Session(session, harness, started[1], text, events))
    return sorted(found, key=lambda session: session.started)


def records(text: str) -> Iterator[Json]:
    for line in text.split("\n"):
        try:
            yield json.loads(line)
        except ValueError:
            continue


def text_of(content: str | list[Json] | None) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text", "") for block in content or [])


def claude_events(lines: Iterator[Json]) -> list[Event]:
    events: list[Event] = []
    calls: dict[str, Event] = {}
    for record in lines:
        content = record.get("message", {}).get("content")
        if any(record.get(flag) for flag in ("isSidechain", "isMeta", "isCompactSummary")):
            continue
        for block in content if isinstance(content, list) else []:
            if block["type"] == "tool_use":
                calls[block["id"]] = Event("", tool=block["name"], tool_input=block["input"])
                events.append(calls[block["id"]])
            elif block["type"] == "tool_result" and block["tool_use_id"] in calls:
                call = calls[block["tool_use_id"]]
                call.output = text_of(block.get("content"))
                call.has_failed = bool(block.get("is_error"))
        prompt = text_of(content).strip() if record.get("type") == "user" else ""
        # The harness calls no hook for these.
        if prompt and not prompt.startswith(("[Request interrupted", "<local-command", "<bash-")):
            events.append(Event("", prompt=prompt))
    return events


def codex_events(lines: Iterator[Json]) -> list[Event]:
    events: list[Event] = []
    calls: dict[str, Event] = {}
    for record in lines:
        item = record.get("payload", {})
        kind = item.get("type")
        if kind == "user_message":
            events.append(Event("", prompt=item["message"].strip()))
        elif kind in ("function_call", "custom_tool_call"):
            calls[item["call_id"]] = codex_call(item)
            events.append(calls[item["call_id"]])
        elif kind in ("function_call_output", "custom_tool_call_output"):
            call = calls.get(item["call_id"], Event(""))
            call.output = text_of(item["output"])
            call.has_failed = bool(re.search(r"(?m)^Process exited with code [^0]", call.output))
    return events


def codex_call(item: Json) -> Event:
    if item["name"] == "apply_patch":
        return Event("", tool="apply_patch", tool_input={"command": item.get("input", "")})
    arguments = next(records(item.get("arguments", "")), {})
    if item["name"] == "exec_command":
        return Event("", tool="Bash", tool_input={"command": arguments.get("cmd", "")})
    return Event("", tool=item["name"], tool_input=arguments)
