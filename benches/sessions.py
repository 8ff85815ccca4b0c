#!/usr/bin/env python3
"""Times the first index and a search of `git lore sessions` against SQLite FTS5."""

import argparse
import json
import shutil
import sqlite3
import statistics
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from common import World, interleaved_medians, positive, sealed_world
from corpus import COMMON_WORDS, Corpus

PROJECTS = 20


class Transcripts:
    def __init__(self) -> None:
        self.corpus = Corpus()
        self.chance = self.corpus.chance

    def turn(self, longest_read: int) -> Iterator[dict[str, Any]]:
        """A question, a remark, a call and its result, as Claude Code writes them."""
        path, lines = self.chance.choice(self.corpus.files)
        start = self.chance.randrange(len(lines))
        shown = lines[start : start + self.chance.randint(1, longest_read)]
        numbered = "\n".join(f"{start + n:6}→{line}" for n, line in enumerate(shown))
        call = f"toolu_{self.chance.getrandbits(96):x}"
        usage = {
            "input_tokens": 4,
            "cache_read_input_tokens": 51234,
            "output_tokens": 90,
            "service_tier": "standard",
        }
        yield {"type": "user", "message": {"role": "user", "content": self.corpus.passage(3)}}
        for block in (
            {"type": "text", "text": self.corpus.passage(8)},
            {"type": "tool_use", "id": call, "name": "Read", "input": {"file_path": path}},
        ):
            message = {"role": "assistant", "model": "model-1", "content": [block], "usage": usage}
            yield {"type": "assistant", "message": message}
        yield {
            "type": "user",
            "message": {
                "role": "user",
                "content": [{"type": "tool_result", "tool_use_id": call, "content": numbered}],
            },
            "toolUseResult": {
                "type": "text",
                "file": {"filePath": path, "content": "\n".join(shown)},
            },
        }

    def write_sessions(self, folder: Path, sessions: int, turns: int, longest_read: int) -> None:
        folder.mkdir(parents=True)
        for number in range(sessions):
            session, parent = self.uuid(), None
            moment = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=300 * number / sessions)
            setting = {
                "sessionId": session,
                "cwd": f"/work/p{number % PROJECTS}",
                "gitBranch": "main",
            }
            with (folder / f"{session}.jsonl").open("w") as file:
                for record in (record for _ in range(turns) for record in self.turn(longest_read)):
                    moment += timedelta(seconds=5)
                    own = {
                        "parentUuid": parent,
                        "uuid": self.uuid(),
                        "timestamp": moment.isoformat(),
                    }
                    parent = own["uuid"]
                    print(
                        json.dumps(
                            setting | own | record, ensure_ascii=False, separators=(",", ":")
                        ),
                        file=file,
                    )

    def uuid(self) -> str:
        return str(uuid.UUID(int=self.chance.getrandbits(128)))


def index_anew(world: World, folder: Path) -> tuple[float, float]:
    """Seconds and peak MiB."""
    shutil.rmtree(world.root / ".local", ignore_errors=True)
    cost = world.measure(
        world.root, "git-lore", "sessions", "index", str(folder), "--source", "claude-code"
    )
    return cost.seconds, cost.mebibytes


def stored_texts(world: World) -> list[tuple[str]]:
    with closing(
        sqlite3.connect(world.root / ".local/share/git-lore/sessions/sessions.db")
    ) as store:
        return store.execute("SELECT text FROM messages").fetchall()


def load_fts5(path: Path, texts: list[tuple[str]]) -> float:
    path.unlink(missing_ok=True)
    started = time.perf_counter()
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE VIRTUAL TABLE messages USING fts5(text)")
        database.executemany("INSERT INTO messages VALUES (?)", texts)
    return time.perf_counter() - started


def first_index(world: World, made: Transcripts, sessions: int, runs: int) -> None:
    folder = world.root / "long"
    made.write_sessions(folder, sessions, turns=150, longest_read=150)
    megabytes = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
    index_anew(world, folder)
    texts = stored_texts(world)
    pairs = [
        (index_anew(world, folder), load_fts5(world.root / "fts5.db", texts)) for _ in range(runs)
    ]
    ours, theirs = (
        statistics.median(one for (one, _), _ in pairs),
        statistics.median(other for _, other in pairs),
    )
    text = sum(len(text.encode()) for (text,) in texts) / 1e6
    print(
        f"{sessions} sessions, {megabytes:.0f} MB, {len(texts)} messages, {text:.0f} MB of text; "
        f"median of {runs}"
    )
    print(f"  FTS5 load     {theirs:8.2f} s")
    print(
        f"  first index   {ours:8.2f} s  {ours / theirs:5.2f} times as long, "
        f"{megabytes / ours:.0f} MB/s"
    )
    print(f"  peak memory   {max(peak for (_, peak), _ in pairs):8.0f} MiB")
    shutil.rmtree(folder)


def one_large_file(world: World, made: Transcripts, megabytes: int) -> None:
    folder = world.root / "large"
    made.write_sessions(folder, 1, turns=megabytes * 130, longest_read=150)
    size = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
    seconds, peak = index_anew(world, folder)
    print(f"one file of {size:.0f} MB: {seconds:.1f} s, {peak:.0f} MiB")
    shutil.rmtree(folder)


def search(world: World, made: Transcripts, messages: int, runs: int) -> None:
    folder = world.root / "many"
    made.write_sessions(folder, max(messages // 400, 1), turns=100, longest_read=30)
    seconds, peak = index_anew(world, folder)
    shutil.rmtree(folder)
    texts = stored_texts(world)
    loaded = load_fts5(world.root / "fts5.db", texts)
    print(
        f"{len(texts)} messages: indexed in {seconds:.1f} s and {peak:.0f} MiB, "
        f"{seconds / loaded:.2f} times FTS5's"
    )
    del texts

    def ours(*options: str) -> None:
        if (
            json.loads(
                world.run(
                    world.root, "git-lore", "sessions", "search", "--json", COMMON_WORDS, *options
                )
            )["count"]
            != 10
        ):
            sys.exit("the search did not fill its page")

    with closing(sqlite3.connect(world.root / "fts5.db")) as database:
        sql = "SELECT rowid FROM messages WHERE messages MATCH ? ORDER BY rank LIMIT 10"
        medians = interleaved_medians(
            {
                "FTS5 query": lambda: database.execute(
                    sql, [" OR ".join(COMMON_WORDS.split())]
                ).fetchall(),
                "search": ours,
                "--relevant": lambda: ours("--relevant"),
                "--project": lambda: ours("--project", "p3"),
                "--role": lambda: ours("--role", "user"),
            },
            runs,
        )
    for name, seconds in medians.items():
        print(
            f"  {name:<14}{seconds * 1000:8.1f} ms {medians['FTS5 query'] / seconds:5.1f} times "
            "faster"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--sessions", type=positive, default=273, help="for the first index (default: %(default)s)"
    )
    parser.add_argument(
        "--messages", type=positive, default=1_000_000, help="to search (default: %(default)s)"
    )
    parser.add_argument(
        "--large-file", type=positive, metavar="MB", help="also index one file of about this size"
    )
    parser.add_argument(
        "--runs", type=positive, default=3, help="timed first indexes (default: %(default)s)"
    )
    args = parser.parse_args()
    made = Transcripts()
    with sealed_world() as world:
        first_index(world, made, args.sessions, args.runs)
        if args.large_file:
            one_large_file(world, made, args.large_file)
        search(world, made, args.messages, runs=11)


if __name__ == "__main__":
    main()
