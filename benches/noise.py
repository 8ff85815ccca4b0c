"""Measures what the hook says that nobody needs: `noise.py PROJECT NOTES.lore.md SESSIONS`.

PROJECT is a clone of the project that the notes are about. The prompts and the errors are those
on the checkpoint branch of SESSIONS, which is another project, so no note can help with them.
A short session is one of PROJECT's small commits: its subject, and a read and an edit of its files.
"""

import argparse
import dataclasses
import shutil
import statistics
from pathlib import Path

import checkpoints
from checkpoints import Event, Session
from common import World, sealed_world
from replay import Replay, clone

SHORT_SESSIONS = 40
MOST_FILES = 4


def notes_in(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.startswith("- [")]


def strangers(world: World, checkout: Path, sessions: list[Session]) -> None:
    answers: dict[str, list[list[str]]] = {"prompts": [], "errors": []}
    seen = set()
    for session in sessions:
        for event in session.events:
            # A fork repeats its parent's events.
            if (event.prompt, event.output) in seen:
                continue
            seen.add((event.prompt, event.output))
            # Each has a session of its own, since a note comes once in one.
            replay = Replay(world, checkout, dataclasses.replace(session, id=event.name))
            if event.prompt and not event.prompt.startswith("<"):
                text = replay.hook("UserPromptSubmit", prompt=event.prompt)
                answers["prompts"].append(notes_in(text))
            elif event.has_failed and event.tool == "Bash":
                answers["errors"].append(
                    notes_in(replay.result(event).partition("this failure")[2])
                )
    for name, given in answers.items():
        with_notes = statistics.mean(bool(notes) for notes in given)
        on_code = statistics.mean(any("(preference" not in one for one in notes) for notes in given)
        print(
            f"  {with_notes:5.1%} of {len(given)} {name} get notes, {on_code:.1%} not only preferences"
        )


def short_sessions(world: World, checkout: Path) -> None:
    sizes = []
    log = world.run(checkout, "git", "log", "-400", "--format=%x00%s", "--name-only", "newest")
    for number, commit in enumerate(log.split("\0")[1:]):
        subject, *names = filter(None, commit.splitlines())
        files = [checkout / name for name in names if not name.endswith((".md", ".json", ".yaml"))]
        if not 1 < len(files) <= MOST_FILES or not all(file.is_file() for file in files):
            continue
        events = [Event("", prompt=subject)]
        for tool in "Read", "Edit":
            events += [Event("", tool=tool, tool_input={"file_path": str(file)}) for file in files]
        session = Session(f"short-{number}", "claude-code", "", "", events)
        sizes.append(
            sum(len(said.text.encode()) for said in Replay(world, checkout, session).play())
        )
        world.run(checkout, "git", "checkout", "-q", "--", *map(str, files))
        if len(sizes) == SHORT_SESSIONS:
            break
    print(
        f"  {len(sizes)} short sessions get {statistics.mean(sizes):.0f} bytes, and at most {max(sizes)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "project", "notes", "sessions":
        parser.add_argument(name, type=Path)
    parser.add_argument("--model", type=Path, help="a folder for `embeddings install --from`")
    options = parser.parse_args()
    with sealed_world() as world:
        checkout = clone(world, options.project.resolve())
        sessions = checkpoints.sessions(options.sessions, world.root / "elsewhere")
        shutil.copyfile(options.notes, checkout / ".lore.md")
        world.run(checkout, "git", "commit", "-qam", "Notes", "--allow-empty")
        world.run(checkout, "git-lore", "import")
        if options.model:
            model = str(options.model.resolve())
            world.run(checkout, "git-lore", "embeddings", "install", "--from", model)
        short_sessions(world, checkout)
        strangers(world, checkout, sessions)


if __name__ == "__main__":
    main()
