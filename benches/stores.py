"""Building a repository with a memory of a given size, through the real commands."""

import json
import random
import struct
import sys
import time
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from common import World
from corpus import Corpus

CATEGORIES = ["gotcha", "decision", "pattern", "architecture", "convention"]
CODE_FILES = 300
AGENTS = 100
DIMENSIONS = 384
Claim = dict[str, object]


class Notes:
    """Note-like claims, of which every third cites a few lines of the code."""

    def __init__(self, corpus: Corpus, first: int = 0) -> None:
        self.corpus, self.number = corpus, first
        plain = (
            file for file in corpus.files if "test" not in file[0] and 100 < len(file[1]) < 1500
        )
        self.code = [file for file in plain if not any("passw" in line for line in file[1])][
            :CODE_FILES
        ]

    def take(self, count: int) -> list[Claim]:
        return [self.one() for _ in range(count)]

    def one(self) -> Claim:
        self.number += 1
        chance = self.corpus.chance
        title = f"{chance.choice(self.corpus.prose)[:60].strip()} {self.number}"
        claim: Claim = {
            "subject": title,
            "predicate": chance.choice(CATEGORIES),
            "object": self.corpus.note(),
        }
        if self.number % 3 == 0:
            path, lines = chance.choice(self.code)
            start = chance.choice(
                [at for at, line in enumerate(lines[:-5], 1) if len(line.strip()) > 10]
            )
            claim["files"] = [f"{path}:{start}-{start + 4}"]
        return claim


def as_lines(claims: Iterable[Claim]) -> str:
    return "".join(json.dumps(claim) + "\n" for claim in claims)


@dataclass(frozen=True)
class Store:
    world: World
    folder: Path

    @property
    def repo(self) -> Path:
        return self.folder / "repo"

    @property
    def remote(self) -> Path:
        return self.folder / "remote.git"

    @property
    def claims(self) -> Path:
        """JSON Lines of all that main holds, oldest first."""
        return self.folder / "claims.jsonl"

    def git(self, *args: str, stdin: str = "") -> str:
        return self.world.run(self.repo, "git", *args, stdin=stdin)

    def lore(self, *args: str, stdin: str = "", agent: str = "") -> str:
        return self.world.with_variables(LORE_SESSION=agent).run(
            self.repo, "git-lore", *args, stdin=stdin
        )


def start_repository(world: World, repo: Path, notes: Notes) -> None:
    for path, lines in notes.code:
        (repo / path).parent.mkdir(parents=True, exist_ok=True)
        (repo / path).write_text("\n".join(lines) + "\n")
    # Git hashes a file again at every look for as long as it is no older than the index.
    time.sleep(1.1)
    for command in ("init", "add .", "commit -m Start"):
        world.run(repo, "git", *command.split())


def build(world: World, folder: Path, corpus: Corpus, size: int, commits: int) -> Store:
    """One batch, then single writes, then agents with unpromoted work.

    A finished store is used again.
    """
    store = Store(world, folder)
    if store.claims.exists():
        return store
    print(f"building {size} claims in {commits} commits", file=sys.stderr)
    notes = Notes(corpus)
    start_repository(world, store.repo, notes)
    store.lore("init", "--no-hooks")
    claims = notes.take(size)
    store.lore("write", "--batch", stdin=as_lines(claims[: size - commits]))
    for claim in claims[size - commits :]:
        store.lore("write", "--batch", stdin=as_lines([claim]))
    for agent in range(AGENTS):
        store.lore("write", "--batch", stdin=as_lines(notes.take(5)), agent=f"agent-{agent}")
    world.run(folder, "git", "init", "--bare", str(store.remote))
    store.git("remote", "add", "origin", str(store.remote))
    store.git("push", "origin", "main")
    store.lore("sync")
    store.claims.write_text(as_lines(claims))
    return store


def add_random_vectors(store: Store) -> None:
    """In the layout of `src/search/index/vectors.rs`."""
    chance = random.Random(1)
    small_values = bytes((byte % 64 - 32) % 256 for byte in range(256))
    with (store.repo / ".git/lore/cache/vectors-2").open("wb") as file:
        for claim in json.loads(store.lore("list", "--all-agents", "--json"))["claims"]:
            record = struct.pack("<Q", int(claim["id"][:16], 16))
            record += chance.randbytes(DIMENSIONS // 8)
            record += chance.randbytes(DIMENSIONS).translate(small_values)
            file.write(record + struct.pack("<I", zlib.crc32(record)))
