"""Plays a session's events to the hook, as its harness would."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from checkpoints import Event, Json, Session
from common import World

EDITS = {"Edit", "MultiEdit", "Write", "apply_patch"}
HOLD = "git lore holds this once"


@dataclass(frozen=True)
class Said:
    """What the hook said, and at which moment of which event."""

    event: int
    moment: str
    text: str

    def notes(self) -> list[str]:
        return re.findall(r"^- \[([0-9a-f]{8})", self.text, re.MULTILINE)


class Replay:
    def __init__(self, world: World, checkout: Path, session: Session) -> None:
        self.world, self.checkout, self.session = world, checkout, session
        # The hook reads a refusal from the transcript.
        self.transcript = world.root / "transcript.jsonl"
        self.transcript.write_text("")

    def hook(self, moment: str, **fields: object) -> str:
        payload = {
            "hook_event_name": moment,
            "session_id": self.session.id,
            "cwd": str(self.checkout),
            "transcript_path": str(self.transcript),
            **fields,
        }
        command = ["git-lore", "hook", self.session.harness]
        answer = json.loads(self.world.run(self.checkout, *command, stdin=json.dumps(payload)))
        own = answer.get("hookSpecificOutput", {})
        texts = [own.get("additionalContext"), own.get("permissionDecisionReason")]
        text: str = next(filter(None, [*texts, answer.get("reason")]), "")
        if "git lore could not answer" in text:
            raise SystemExit(text)
        return text

    def play(self) -> Iterator[Said]:
        yield Said(0, "start", self.hook("SessionStart", source="startup"))
        for number, event in enumerate(self.session.events):
            if not event.prompt:
                yield from (Said(number, *said) for said in self.call(event))
                continue
            if number > 0:
                yield Said(number - 1, "finish", self.hook("Stop"))
            yield Said(number, "prompt", self.hook("UserPromptSubmit", prompt=event.prompt))
        yield Said(len(self.session.events), "finish", self.hook("Stop"))

    def call(self, event: Event) -> Iterator[tuple[str, str]]:
        tool: Json = {"tool_name": event.tool, "tool_input": event.tool_input}
        if event.tool in {"Bash", "WebFetch", *EDITS} or event.tool.startswith("mcp__"):
            yield "before", self.hook("PreToolUse", **tool)
        if event.output.startswith("The user doesn't want to proceed"):
            result = {"type": "tool_result", "content": event.output}
            with self.transcript.open("a") as transcript:
                print(json.dumps({"message": {"content": [result]}}), file=transcript)
        elif event.tool in {"Bash", "Read", *EDITS}:
            if event.tool in EDITS:
                self.touch(event)
            yield "after", self.result(event)

    def result(self, event: Event) -> str:
        tool: Json = {"tool_name": event.tool, "tool_input": event.tool_input}
        if self.session.harness == "codex":
            return self.hook("PostToolUse", **tool, tool_response=event.output)
        if event.has_failed and event.tool == "Bash":
            return self.hook("PostToolUseFailure", **tool, error=event.output)
        return self.hook("PostToolUse", **tool, tool_response={"stdout": event.output})

    def touch(self, edit: Event) -> None:
        """The edit itself seldom fits the checkout, so each of its files gains an empty line."""
        patched = re.findall(r"\*\*\* \w+ File: (.+)", edit.tool_input.get("command", ""))
        for name in patched or [edit.tool_input.get("file_path", "")]:
            path = (self.checkout / name).resolve()
            if (
                path.is_relative_to(self.checkout)
                and not path.is_dir()
                and ".git" not in path.parts
            ):
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("a") as file:
                    print(file=file)


def clone(world: World, repository: Path) -> Path:
    """Without a remote, so that nothing is fetched in the background."""
    checkout = world.root / "project"
    world.run(world.root, "git", "clone", "-q", "--shared", str(repository), str(checkout))
    world.run(checkout, "git", "remote", "remove", "origin")
    world.run(checkout, "git", "tag", "newest")
    return checkout


def check_out(world: World, checkout: Path, time: str) -> None:
    """The default branch as it was then, or else its first commit."""
    listing = ["git", "rev-list", "--first-parent", "newest"]
    earlier = world.run(checkout, *listing, "-1", f"--before={time}").split()
    commit = (earlier or world.run(checkout, *listing).split())[-1]
    world.run(checkout, "git", "reset", "-q", "--hard", commit)
    world.run(checkout, "git", "clean", "-qfd")
