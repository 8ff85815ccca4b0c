#!/usr/bin/env python3
"""Times the import of a .lore.md into empty memory against that of one a tenth as long."""

import argparse
import json
import sys
import uuid
from collections.abc import Callable
from pathlib import Path

from common import World, interleaved_medians, positive, sealed_world

CATEGORIES = ["Architecture", "Decision", "Gotcha", "Pattern", "Preference"]
TARGET = 12


def lore_file(entries: int) -> str:
    blocks = ["## Long-term Knowledge"]
    for first, category in enumerate(CATEGORIES):
        blocks.append(f"### {category}")
        blocks.extend(
            f"<!-- lore:{uuid.uuid5(uuid.NAMESPACE_OID, str(n))} -->\n"
            f"* **Service {n} starts late**: Call `wait_for({n})` first, "
            "or its queue drops the early requests."
            for n in range(first, entries, len(CATEGORIES))
        )
    return "\n\n".join(blocks) + "\n"


def new_repository(world: World, name: str, text: str) -> Path:
    repository = world.root / name
    world.run(world.root, "git", "init", name)
    world.run(repository, "git", "commit", "--allow-empty", "-m", "Start")
    world.run(repository, "git", "lore", "init")
    (repository / ".lore.md").write_text(text)
    return repository


def first_import(world: World, entries: int, times: int) -> Callable[[], None]:
    """A second import would be idle, so each run gets a repository made before the timing."""
    text = lore_file(entries)
    repositories = [new_repository(world, f"{entries}-{run}", text) for run in range(times)]

    def run() -> None:
        imported = len(
            json.loads(world.run(repositories.pop(), "git", "lore", "import", "--json"))["claims"]
        )
        if imported != entries:
            sys.exit(f"{imported} of {entries} entries were imported")

    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--entries", type=positive, default=1_000, help="in the small file (default: %(default)s)"
    )
    parser.add_argument(
        "--runs", type=positive, default=11, help="timed runs of each (default: %(default)s)"
    )
    args = parser.parse_args()

    with sealed_world() as world:
        sizes = (args.entries, args.entries * 10)
        with_warm_up = args.runs + 1
        medians = interleaved_medians(
            {f"{n} entries": first_import(world, n, with_warm_up) for n in sizes}, args.runs
        )

    print(f"median of {args.runs} interleaved runs")
    for name, seconds in medians.items():
        print(f"{name:<14}{seconds * 1000:8.1f} ms")
    small, large = medians.values()
    print(f"{'ratio':<14}{large / small:8.2f} (target: at most {TARGET})")


if __name__ == "__main__":
    main()
