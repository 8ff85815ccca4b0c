"""Replays a repository's history to measure how often anchors are wrongly stale, or wrongly fresh.

Spans are cited at an old commit. Git's own reverse blame says which reach the tip unchanged;
those must be fresh there. Then one edit is injected into each span, and it must be stale.
"""

import json
import random
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from common import World

SOURCE = re.compile(r"\.(rs|py|[cm]?[jt]sx?|go|java|cs|c|h|cc|cpp|hpp|rb|php)$")
WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Span:
    path: str
    start: int
    lines: tuple[str, ...]

    @property
    def end(self) -> int:
        return self.start + len(self.lines) - 1

    @property
    def name(self) -> str:
        return f"{self.path}:{self.start}-{self.end}"


def read_lines(path: Path) -> list[str]:
    return path.read_bytes().decode(errors="replace").split("\n")


def sample_spans(world: World, clone: Path, count: int, rng: random.Random) -> list[Span]:
    paths = [
        path
        for path in world.run(clone, "git", "ls-files", "-z").split("\0")
        if SOURCE.search(path)
    ]
    files = {path: read_lines(clone / path)[:-1] for path in paths if (clone / path).is_file()}
    places = [
        (path, at)
        for path, lines in files.items()
        for at in range(len(lines) - 3)
        if WORD.search(lines[at])
    ]
    chosen = rng.sample(places, min(count, len(places)))
    return [
        Span(path, at + 1, tuple(files[path][at : at + rng.randint(3, 12)])) for path, at in chosen
    ]


def cite(world: World, clone: Path, spans: list[Span]) -> list[Span]:
    """Writes a claim for each span, and returns those that were taken.

    One that quotes a token is refused.
    """
    spans = list(spans)
    while True:
        batch = (
            {"subject": str(n), "predicate": "at", "object": s.name, "files": [s.name]}
            for n, s in enumerate(spans)
        )
        script = "git lore write --batch 2>&1 || true"
        said = world.run(clone, "sh", "-c", script, stdin="\n".join(map(json.dumps, batch)))
        refused = re.match(r"error: line (\d+)", said)
        if refused is None:
            return spans
        del spans[int(refused[1]) - 1]


def judged(world: World, clone: Path) -> dict[str, str]:
    claims = json.loads(world.run(clone, "git", "lore", "list", "--json"))["claims"]
    return {claim["object"]: claim["freshness"] for claim in claims}


def survivors(world: World, clone: Path, old: str, tip: str, spans: list[Span]) -> list[Span]:
    """The spans whose lines reach the tip side by side and byte for byte, by reverse blame."""
    fates: dict[str, dict[int, tuple[str, int]]] = defaultdict(dict)
    for path in {span.path for span in spans}:
        blame = world.run(
            clone,
            "git",
            "blame",
            "--reverse",
            "-M",
            "-C",
            "--line-porcelain",
            f"{old}..{tip}",
            "--",
            path,
        )
        for commit, new_line, old_line, new_path in re.findall(
            r"^([0-9a-f]{40,}) (\d+) (\d+).*\n(?:[^\t].*\n)*?filename (.*)\n\t", blame, re.MULTILINE
        ):
            if commit == tip:
                fates[path][int(old_line)] = (new_path, int(new_line))

    def survives(span: Span) -> bool:
        if span.start not in fates[span.path]:
            return False
        path, start = fates[span.path][span.start]
        is_whole = all(
            fates[span.path].get(span.start + n) == (path, start + n)
            for n in range(len(span.lines))
        )
        return (
            is_whole
            and tuple(read_lines(clone / path)[start - 1 : start - 1 + len(span.lines)])
            == span.lines
        )

    return [span for span in spans if survives(span)]


def missed_edits(world: World, clone: Path, spans: list[Span], rng: random.Random) -> list[Span]:
    """Changes one word in each span.

    Spans of one file take turns, so no edit helps to expose another.
    """
    by_file: dict[str, list[Span]] = defaultdict(list)
    for span in spans:
        by_file[span.path].append(span)
    missed = []
    for turn in range(max(map(len, by_file.values()), default=0)):
        edited = [group[turn] for group in by_file.values() if turn < len(group)]
        for span in edited:
            lines = read_lines(clone / span.path)
            at, word = rng.choice(
                [(n, w) for n, line in enumerate(span.lines) for w in WORD.finditer(line)]
            )
            lines[span.start - 1 + at] = (
                span.lines[at][: word.end()] + "_x" + span.lines[at][word.end() :]
            )
            (clone / span.path).write_bytes("\n".join(lines).encode())
        freshness = judged(world, clone)
        missed += [span for span in edited if freshness[span.name] != "stale"]
        world.run(clone, "git", "checkout", ".")
    return missed


@dataclass(frozen=True)
class Result:
    cited: int
    missed: list[Span]
    unchanged: int
    false_alarms: list[Span]


def measure(
    world: World, clone: Path, old: str, tip: str, count: int, rng: random.Random
) -> Result:
    """Leaves the clone at the tip."""
    world.run(clone, "git", "reset", "--hard", old)
    spans = cite(world, clone, sample_spans(world, clone, count, rng))
    missed = missed_edits(world, clone, spans, rng)
    world.run(clone, "git", "reset", "--hard", tip)
    unchanged = survivors(world, clone, old, tip, spans)
    freshness = judged(world, clone)
    return Result(
        len(spans),
        missed,
        len(unchanged),
        [span for span in unchanged if freshness[span.name] != "fresh"],
    )
