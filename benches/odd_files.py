#!/usr/bin/env python3
"""Gives odd files within the size limits to the commands that read them."""

from collections.abc import Callable
from dataclasses import dataclass

from common import sealed_world
from scale import report, shown
from shapes import new_store

HEAD = "## Long-term Knowledge\n\n### Note\n\n"
IMPORT = "import --dry-run"
RULES = "import --from instructions --dry-run"
# Exit codes up to this one are a result or a refusal, and not a crash.
RUN = 'ulimit -t 30; git-lore "$@" 2>/dev/null; test $? -le 3 || sleep 30'


@dataclass(frozen=True)
class Odd:
    name: str
    file: str
    command: str
    megabytes: int
    text: Callable[[int], str]


def repeated(piece: str, start: str = "") -> Callable[[int], str]:
    return lambda size: start + piece * (size // len(piece))


def numbered(pattern: str, start: str = "") -> Callable[[int], str]:
    return lambda size: start + "".join(map(pattern.format, range(size // (len(pattern) + 5))))


FILES = [
    Odd("blank lines", ".lore.md", IMPORT, 60, repeated("\n", HEAD)),
    Odd("one title", ".lore.md", IMPORT, 1, numbered("* **a**: v{}\n", HEAD)),
    Odd("tiny entries", ".lore.md", IMPORT, 60, numbered("* **a{}**: v\n", HEAD)),
    Odd("open fences", ".lore.md", IMPORT, 8, repeated("```a\n", HEAD)),
    Odd("stray lines", ".lore.md", IMPORT, 4, repeated("a\n\n\n\n", HEAD)),
    Odd("one long entry", ".lore.md", IMPORT, 60, repeated("&*`[\\", HEAD + "* **a**: ")),
    Odd("comments in a line", ".lore.md", IMPORT, 60, repeated("<!-- lore:a -->", HEAD)),
    Odd("blank rules", "AGENTS.md", RULES, 60, repeated("\n")),
    Odd("marks in rules", "AGENTS.md", RULES, 4, repeated("&*`[\\")),
    Odd("blank rules, audit", "AGENTS.md", "audit", 60, repeated("\n")),
    Odd("blank rules, export", "AGENTS.md", "export --out AGENTS.md", 60, repeated("\n")),
    Odd("blank batch", "a.jsonl", "write --batch", 60, repeated("\n")),
    Odd("blank archive", "a.jsonl", "import a.jsonl", 60, repeated("\n")),
    Odd("cited blank lines", "a.js", "write a note b --file a.js:1", 16, repeated("\n", "a")),
    Odd("cited twin lines", "a.txt", "write a note b --file a.txt:1", 16, repeated("a\n")),
    Odd("cited brackets", "a.js", "write a note b --file a.js:1", 16, repeated("(", "a\n")),
    Odd("cited symbol", "a.js", "write a note b --file a.js#f", 16, repeated("a;", "let f;\n")),
    Odd("cited symbol, parsed", "a.js", "write a note b --file a.js#f", 1, repeated("(", "let f;")),
]


def main() -> None:
    with sealed_world() as world:
        for odd in FILES:
            costs = []
            for size in (odd.megabytes * 100_000, odd.megabytes * 1_000_000):
                store = new_store(world)
                path = store.repo / odd.file
                path.write_text(odd.text(size))
                command = ["sh", "-c", RUN, "sh", *odd.command.split()]
                costs.append(world.measure(store.repo, *command, stdin=path))
                path.unlink()
            tenth = f"a tenth of it {shown(costs[0].seconds)}"
            report(f"{odd.name}, s", f"{odd.megabytes} MB", tenth, costs[1].seconds, "<= 10")
            report("  peak MiB", "", "", max(cost.mebibytes for cost in costs), "<= 512")


if __name__ == "__main__":
    main()
