"""Times the hook beside `git status`: `hook.py PROJECT NOTES.lore.md [--model DIR] [--old PROGRAM]`.

PROJECT is a clone of the project that the notes are about. Each build gets a checkout of its own.
"""

import argparse
import json
import os
import shutil
import sys
import time
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from common import World, interleaved_medians, positive, sealed_world
from compare import processor_time
from replay import clone
from stores import Claim, as_lines

PROMPT = "debug-files check works from source, but the binary cannot locate the WASM parser. Why?"
LESSONS = 20


def lessons() -> list[Claim]:
    """Personal notes whose triggers each call has to look at."""
    return [
        {
            "subject": f"Lesson {number}",
            "predicate": "gotcha",
            "object": "Pass --frozen.",
            "on": [f"command:tool{number} run", f"error:tool{number} failed"],
        }
        for number in range(LESSONS)
    ]


class Checkout:
    def __init__(self, world: World, project: Path, notes: Path, has_lessons: bool) -> None:
        self.world = world
        self.path = clone(world, project)
        (self.path / "unnoted.txt").write_text("No note is about this file.\n")
        shutil.copyfile(notes, self.path / ".lore.md")
        # Git hashes a file again at every look for as long as it is no older than the index.
        time.sleep(1.1)
        self.run("git", "add", "--all")
        self.run("git", "commit", "-qm", "Notes")
        self.run("git-lore", "import")
        if has_lessons:
            self.run("git-lore", "write", "--personal", "--batch", stdin=as_lines(lessons()))
        self.run("git-lore", "search", "upgrade")
        # A file that has only just been written would count as changed by the first command.
        time.sleep(3)
        self.hook("SessionStart", source="startup")
        self.noted = self.file_with_usual_notes()
        for tool in "Read", "Edit", "Edit":
            self.hook("PostToolUse", tool_name=tool, tool_input={"file_path": self.noted})

    def file_with_usual_notes(self) -> str:
        """Of the files that notes are about, three in four have no more than this one."""
        claims = json.loads(self.run("git-lore", "list", "--json"))["claims"]
        cited = Counter(place["path"] for claim in claims for place in claim["evidence"])
        files = sorted(
            (count, path) for path, count in cited.items() if (self.path / path).is_file()
        )
        return str(self.path / files[len(files) * 3 // 4][1])

    def run(self, *command: str, stdin: str = "") -> str:
        return self.world.run(self.path, *command, stdin=stdin)

    def hook(self, moment: str, session: str = "bench", **fields: object) -> str:
        payload = {"hook_event_name": moment, "session_id": session, "cwd": str(self.path)}
        answer = self.run("git-lore", "hook", "claude-code", stdin=json.dumps(payload | fields))
        if "could not answer" in answer:
            sys.exit(answer)
        return answer

    def is_silent(self, moment: str, tool: str, **tool_input: str) -> None:
        output = {"stdout": "Done."}
        answer = self.hook(moment, tool_name=tool, tool_input=tool_input, tool_response=output)
        if json.loads(answer):
            sys.exit(f"the hook was to say nothing: {answer}")

    def speaks(self, moment: str, **fields: str) -> None:
        if "additionalContext" not in self.hook(moment, str(uuid.uuid4()), **fields):
            sys.exit(f"the hook said nothing at {moment}")

    def calls(self) -> dict[str, Callable[[], object]]:
        file = str(self.path / "unnoted.txt")
        return {
            "Before a command": partial(self.is_silent, "PreToolUse", "Bash", command="make"),
            "After a command": partial(self.is_silent, "PostToolUse", "Bash", command="make"),
            "After a read": partial(self.is_silent, "PostToolUse", "Read", file_path=file),
            "After an edit": partial(self.is_silent, "PostToolUse", "Edit", file_path=file),
            "A noted file, read again": partial(
                self.is_silent, "PostToolUse", "Read", file_path=self.noted
            ),
            "A noted file, saved again": partial(
                self.is_silent, "PostToolUse", "Edit", file_path=self.noted
            ),
            "A session's start": partial(self.speaks, "SessionStart", source="startup"),
            "A prompt": partial(self.speaks, "UserPromptSubmit", prompt=PROMPT),
        }


def report(checkouts: dict[str, Checkout], call: str, title: str, runs: int) -> None:
    actions = {name: checkout.calls()[call] for name, checkout in checkouts.items()}
    actions["git"] = partial(checkouts["new"].run, "git", "status")
    medians = interleaved_medians(actions, runs)
    git = medians.pop("git")
    ratios = "  ".join(f"{name} {seconds / git:5.2f}" for name, seconds in medians.items())
    print(f"{title:26}{ratios}  times git status, {git * 1000:.1f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("notes", type=Path)
    parser.add_argument("--model", type=Path, help="a folder for `embeddings install --from`")
    parser.add_argument("--old", help="another git-lore, to run beside this one")
    parser.add_argument("--runs", type=positive, default=101)
    options = parser.parse_args()
    with ExitStack() as stack:
        worlds = {"new": stack.enter_context(sealed_world())}
        if options.old:
            os.environ["GIT_LORE"] = options.old
            worlds["old"] = stack.enter_context(sealed_world())
        project = options.project.resolve()
        checkouts = {
            name: Checkout(world, project, options.notes, has_lessons=name == "new")
            for name, world in worlds.items()
        }
        for call in checkouts["new"].calls():
            report(checkouts, call, call, options.runs)
        if not options.model:
            return
        install = ["git-lore", "embeddings", "install", "--from", str(options.model.resolve())]
        for name, checkout in checkouts.items():
            seconds = processor_time(partial(checkout.run, *install))
            print(f"Embedding the notes       {name} {seconds:.1f} s of processor time", flush=True)
        report(checkouts, "A prompt", "A prompt, with the model", options.runs)


if __name__ == "__main__":
    main()
