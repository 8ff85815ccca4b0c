#!/usr/bin/env python3
"""Times a sync with nothing to do against a bare `git fetch` of the same file:// remote."""

import argparse
import json
import sys
from pathlib import Path

from common import World, interleaved_medians, positive, sealed_world


def synced_clone(world: World, claims: int) -> Path:
    remote, clone = world.root / "origin.git", world.root / "clone"
    world.run(world.root, "git", "init", "--bare", str(remote))
    world.run(world.root, "git", "clone", remote.as_uri(), str(clone))
    world.run(clone, "git", "commit", "--allow-empty", "-m", "Start")
    world.run(clone, "git", "push", "-u", "origin", "main")
    world.run(clone, "git", "lore", "init")
    batch = (
        {"subject": f"service {n}", "predicate": "port", "object": str(n)} for n in range(claims)
    )
    world.run(
        clone,
        "git",
        "lore",
        "write",
        "--batch",
        stdin="".join(f"{json.dumps(claim)}\n" for claim in batch),
    )
    world.run(clone, "git", "lore", "sync")
    return clone


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--claims", type=positive, default=10_000, help="claims in memory (default: %(default)s)"
    )
    parser.add_argument(
        "--runs", type=positive, default=31, help="timed runs of each (default: %(default)s)"
    )
    args = parser.parse_args()

    with sealed_world() as world:
        clone = synced_clone(world, args.claims)

        def idle_sync() -> None:
            if "Already up to date" not in world.run(clone, "git", "lore", "sync"):
                sys.exit("the sync had something to do")

        medians = interleaved_medians(
            {"git fetch": lambda: world.run(clone, "git", "fetch"), "git lore sync": idle_sync},
            args.runs,
        )

    print(f"{args.claims} claims, median of {args.runs} interleaved runs")
    for name, seconds in medians.items():
        print(f"{name:<14}{seconds * 1000:8.1f} ms")
    print(f"{'ratio':<14}{medians['git lore sync'] / medians['git fetch']:8.2f}")


if __name__ == "__main__":
    main()
