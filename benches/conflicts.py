"""Counts how often plain git merges two pull requests that both add notes to `.lore.md`.

The notes' titles are the commit titles of a real repository. An agent writes one to three notes on
each branch, and every pair of branches is merged with no driver, as by a host's merge button. A
pair that conflicts is merged again as in a clone without `git lore`, which has `.gitattributes`.
"""

import argparse
import itertools
import json
import random
import sys
from collections import Counter
from pathlib import Path

from clones import Clone
from common import World, positive, sealed_world

SIZES = (0, 20, 200)
CATEGORIES = {"gotcha": 40, "pattern": 25, "decision": 15, "architecture": 10, "preference": 10}
MOST_NOTES = 3


def titles_of(world: World, source: Path) -> list[str]:
    log = world.run(source, "git", "log", "--no-merges", "--format=%s")
    # Markdown would escape other characters, and the check below looks for the title as it is.
    plain = (line.strip() for line in log.splitlines() if line.replace(" ", "").isalnum())
    return sorted({title.casefold(): " ".join(title.split()) for title in plain}.values())


def write_notes(writer: Clone, titles: list[str], rng: random.Random) -> None:
    notes = [
        {
            "subject": title,
            "predicate": rng.choices(list(CATEGORIES), list(CATEGORIES.values()))[0],
            "object": "It matters before a release.",
            "files": ["app.py:1"],
            "when": "a release is due",
        }
        for title in titles
    ]
    if notes:
        batch = "\n".join(map(json.dumps, notes))
        writer.world.run(writer.path, "git", "lore", "write", "--batch", stdin=batch)


def open_branches(
    clone: Clone, titles: list[str], size: int, count: int, rng: random.Random
) -> dict[str, list[str]]:
    """Returns the titles that each branch's file has."""
    clone.world.run(clone.world.root, "git", "init", "-q", str(clone.path))
    (clone.path / "app.py").write_text("LIMIT = 100\n")
    clone.git("add", ".")
    clone.git("commit", "-q", "-m", "Start")
    clone.git("lore", "setup", "claude-code")
    unused = rng.sample(titles, size + count * MOST_NOTES)
    base = [unused.pop() for _ in range(size)]
    write_notes(clone, base, rng)
    clone.git("add", ".")
    clone.git("commit", "-q", "-m", "Set up")
    branches = {}
    for number in range(count):
        name = f"change-{number}"
        own = [unused.pop() for _ in range(rng.randint(1, MOST_NOTES))]
        clone.git("switch", "-q", "-c", name, "main")
        write_notes(clone.agent(name), own, rng)
        clone.git("commit", "-q", "-a", "-m", name)
        branches[name] = base + own
    return branches


def merged_file(clone: Clone, pair: tuple[str, str], driver: str) -> str | None:
    """None if it conflicts."""
    (clone.path / ".git/info/attributes").write_text(f".lore.md merge={driver}\n")
    merge = clone.try_to_run("git", "merge-tree", "--write-tree", *pair)
    if merge.returncode not in (0, 1):
        sys.exit(merge.stderr)
    if merge.returncode == 1:
        return None
    return clone.git("show", f"{merge.stdout.strip()}:.lore.md")


def has_every_entry_whole(text: str, titles: set[str]) -> bool:
    entries = [block.splitlines() for block in text.split("<!-- lore:")[1:]]
    starts = ("* **", "  * _When:_", "  * _Cites:_", "<!-- git-lore:")
    for entry in entries:
        if len(entry) <= len(starts) or not all(map(str.startswith, entry[1:], starts)):
            return False
    return sorted(entry[1].split("**")[1] for entry in entries) == sorted(titles)


def merge_all_pairs(clone: Clone, branches: dict[str, list[str]]) -> Counter[str]:
    tally: Counter[str] = Counter()
    for pair in itertools.combinations(branches, 2):
        text = merged_file(clone, pair, "text")
        tally["pairs"] += 1
        tally["clean"] += text is not None
        text = text or merged_file(clone, pair, "union")
        titles = {*branches[pair[0]], *branches[pair[1]]}
        tally["unmended"] += text is None or not has_every_entry_whole(text, titles)
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--files", type=positive, default=8, help="for each size")
    parser.add_argument("--branches", type=positive, default=25, help="for each file")
    options = parser.parse_args()
    print("| Entries | Pairs | Clean without a driver | Not mended by a plain merge |")
    print("|---|---|---|---|")
    with sealed_world() as world:
        titles = titles_of(world, options.repository.resolve())
        if len(titles) < max(SIZES) + options.branches * MOST_NOTES:
            sys.exit("that repository has too few commits; choose a larger one")
        for size in SIZES:
            tally: Counter[str] = Counter()
            for seed in range(options.files):
                clone = Clone(world, world.root / f"{size}-{seed}")
                branches = open_branches(clone, titles, size, options.branches, random.Random(seed))
                tally += merge_all_pairs(clone, branches)
            rate = tally["clean"] / tally["pairs"]
            print(f"| {size} | {tally['pairs']} | {rate:.1%} | {tally['unmended']} |", flush=True)


if __name__ == "__main__":
    main()
