#!/usr/bin/env python3
"""Times `git lore status` over anchored claims in an unchanged tree against `git status` there."""

import argparse
import json
import sys
import time

from common import interleaved_medians, positive, sealed_world

CLAIMS_PER_FILE = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--claims", type=positive, default=10_000, help="anchored claims (default: %(default)s)"
    )
    parser.add_argument(
        "--runs", type=positive, default=31, help="timed runs of each (default: %(default)s)"
    )
    args = parser.parse_args()

    with sealed_world() as world:
        repo = world.root / "repo"
        world.run(world.root, "git", "init", str(repo))
        batch = []
        for n in range(args.claims):
            path, line = f"module{n // CLAIMS_PER_FILE}.js", n % CLAIMS_PER_FILE * 3 + 1
            with (repo / path).open("a") as source:
                source.write(f"export function limit{n}() {{\n  return {n};\n}}\n")
            cited = f"{path}:{line}-{line + 2}"
            batch.append(
                json.dumps(
                    {"subject": f"limit{n}", "predicate": "is", "object": str(n), "files": [cited]}
                )
            )
        # Files as young as the index would make git read them all on every status.
        time.sleep(1)
        world.run(repo, "git", "add", ".")
        world.run(repo, "git", "commit", "-m", "Start")
        world.run(repo, "git", "lore", "write", "--batch", stdin="\n".join(batch))

        def status() -> None:
            if f"{args.claims} active, 0 draft, 0 contested, 0 stale" not in world.run(
                repo, "git", "lore", "status"
            ):
                sys.exit("status gave the wrong counts")

        started = time.perf_counter()
        status()
        first = time.perf_counter() - started
        medians = interleaved_medians(
            {"git status": lambda: world.run(repo, "git", "status"), "git lore status": status},
            args.runs,
        )

    print(f"{args.claims} anchored claims, median of {args.runs} interleaved runs")
    for name, seconds in medians.items():
        print(f"{name:<20}{seconds * 1000:8.1f} ms")
    print(f"{'with no cache':<20}{first * 1000:8.1f} ms")
    budget = 3 * medians["git status"] + 0.020
    print(f"{'share of the budget':<20}{medians['git lore status'] / budget:8.2f}")


if __name__ == "__main__":
    main()
