"""Measures what memory learns from real sessions, and whether it says that in time.

    lessons.py REPOSITORY --curate COMMAND >NAME.notes.jsonl
    lessons.py REPOSITORY --replay benches/lessons/NAME

The sessions are taken in four parts by time, and curated after each. COMMAND answers the jobs.

A line of NAME.lessons.tsv has a lesson's name, its kind, its moment, what it says, and the events
at which it occurs. Before a replay, a judge gives each of the notes `is_good` and `lessons`.
"""

import argparse
import itertools
import json
import statistics
from collections import Counter
from pathlib import Path

import checkpoints
from checkpoints import Json, Session
from common import World, sealed_world
from replay import HOLD, Replay, Said, check_out, clone

PARTS = 4
ASK = "If it will hold beyond this task"
NOTE_FIELDS = ["subject", "predicate", "object", "on", "files", "when", "told"]


def in_parts(sessions: list[Session]) -> list[list[Session]]:
    ends = [len(sessions) * part // PARTS for part in range(PARTS + 1)]
    return [sessions[start:end] for start, end in itertools.pairwise(ends)]


def index(world: World, session: Session) -> None:
    path = world.root / f"{session.id}.jsonl"
    path.write_text(session.transcript)
    # From outside the project, where it looks for no job.
    world.run(world.root, "git-lore", "sessions", "index", "--source", session.harness, str(path))


def curate(world: World, checkout: Path, sessions: list[Session], command: str) -> None:
    def lore(*words: str) -> Json:
        answer: Json = json.loads(world.run(checkout, "git-lore", "--json", *words))
        return answer

    settings = {"modelCommand": command, "modelTimeout": "3600", "modelJobsPerDay": "100"}
    for name, value in settings.items():
        world.run(checkout, "git", "config", f"lore.{name}", value)
    for number, part in enumerate(in_parts(sessions)):
        check_out(world, checkout, part[-1].started)
        for session in part:
            index(world, session)
        outcome = lore("curate")
        for note in outcome["claims"]:
            if note["state"] == "active":
                shown = lore("show", note["id"])
                note["files"] = [
                    place["path"] for place in note["evidence"] if place["kind"] != "name"
                ]
                note |= {"when": shown.get("when"), "told": note["tier"] == 3}
                fields = {name: note[name] for name in NOTE_FIELDS if note.get(name)}
                print(json.dumps({"part": number, **fields}), flush=True)


def share(part: int, whole: int) -> str:
    return f"{part / max(whole, 1):4.0%} ({part} of {whole})"


class Tally:
    def __init__(self, lessons: dict[str, list[str]]) -> None:
        self.lessons = lessons
        # For each lesson, the starts of its notes' ids.
        self.noted: dict[str, set[str]] = {}
        self.counts: Counter[str] = Counter()
        self.sizes: list[int] = []

    def add(self, session: Session, said: list[Said]) -> None:
        self.counts["prompts"] += sum(bool(event.prompt) for event in session.events)
        self.counts["asks"] += sum(ASK in one.text for one in said)
        self.counts["holds"] += sum(one.text.startswith(HOLD) for one in said)
        self.sizes.append(sum(len(one.text.encode()) for one in said))
        for lesson, ids in self.noted.items():
            repeats = [
                n for n, event in enumerate(session.events) if event.name in self.lessons[lesson]
            ]
            if not repeats:
                continue
            # A held command has not run yet. Anything else must come before the repeat.
            in_time = [
                one
                for one in said
                if not ids.isdisjoint(one.notes())
                and (
                    one.event < repeats[0]
                    or one.moment == "start"
                    or (one.event == repeats[0] and one.text.startswith(HOLD))
                )
            ]
            self.counts.update(repeats=1, in_time=bool(in_time))
            self.counts["at_start"] += bool(in_time) and all(
                one.moment == "start" for one in in_time
            )
            if not in_time:
                print(f"  late: {lesson} at {session.events[repeats[0]].name}")


def replay(world: World, checkout: Path, sessions: list[Session], name: Path) -> None:
    rows = [line.split("\t") for line in Path(f"{name}.lessons.tsv").read_text().splitlines()]
    lessons = {row[0]: row[4].split() for row in rows}
    notes = [json.loads(line) for line in Path(f"{name}.notes.jsonl").read_text().splitlines()]
    tally = Tally(lessons)
    for number, part in enumerate(in_parts(sessions)):
        for session in part:
            check_out(world, checkout, session.started)
            tally.add(session, list(Replay(world, checkout, session).play()))
            index(world, session)
        for note in (note for note in notes if note["part"] == number):
            line = json.dumps(
                {name: note[name] for name in NOTE_FIELDS if name in note} | {"personal": True}
            )
            as_curator = world.with_variables(LORE_SESSION="curator")
            written = as_curator.run(checkout, "git-lore", "--json", "write", "--batch", stdin=line)
            for lesson in note["lessons"]:
                ids = (claim["id"][:8] for claim in json.loads(written)["claims"])
                tally.noted.setdefault(lesson, set()).update(ids)

    counts = tally.counts
    common = [name for name, at in lessons.items() if len({one.split(".")[0] for one in at}) >= 3]
    print(f"{len(sessions)} sessions")
    print(
        share(sum(name in tally.noted for name in common), len(common)),
        "lessons in 3 sessions have a note",
    )
    print(share(sum(note["is_good"] for note in notes), len(notes)), "notes are good")
    print(share(counts["in_time"], counts["repeats"]), "later repeats had the note in time")
    print(share(counts["at_start"], counts["repeats"]), "had it only from the briefing")
    print(share(counts["asks"], counts["prompts"]), "prompts led to the line that asks to save")
    print(f"{counts['holds'] / len(sessions):.1f} holds in a session")
    print(f"{statistics.median(tally.sizes):.0f} bytes added to the median session")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="a clone that has the checkpoint branch")
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--curate", metavar="COMMAND")
    mode.add_argument("--replay", metavar="NAME", type=Path)
    options = parser.parse_args()
    with sealed_world() as world:
        checkout = clone(world, options.repository.resolve())
        sessions = checkpoints.sessions(options.repository, checkout)
        if options.curate:
            curate(world, checkout, sessions, options.curate)
        else:
            replay(world, checkout, sessions, options.replay)


if __name__ == "__main__":
    main()
