#!/usr/bin/env python3
"""Times the first ingest of a repository against tree-sitter parsing its source on one thread."""

import argparse
import os
import shutil
import statistics
import time
from pathlib import Path

from common import find_binary, positive, release_build, sealed_world

# The usual ones among the directories in src/code/extract/skipped.rs.
SKIPPED = (
    ".yarn",
    "__generated__",
    "dist",
    "generated",
    "node_modules",
    "third-party",
    "third_party",
    "vendor",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="the repository to clone and ingest")
    parser.add_argument(
        "--runs", type=positive, default=7, help="timed runs of each (default: %(default)s)"
    )
    args = parser.parse_args()

    # Both programs must come from the same profile.
    if os.environ.get("GIT_LORE"):
        baseline = find_binary().parent / "examples/parse_only"
        if not baseline.exists():
            parser.error(f"{baseline} is missing; build it with `cargo build --example parse_only`")
    else:
        baseline = release_build("--example", "parse_only")

    parses, ingests = [], []
    with sealed_world() as world:
        clone = world.root / "clone"
        for _ in range(args.runs + 1):
            world.run(
                world.root, "git", "clone", "--quiet", str(args.repository.resolve()), str(clone)
            )
            # Like ingest, the baseline leaves other people's code alone.
            others = (f":(exclude,glob)**/{name}/**" for name in SKIPPED)
            files = world.run(clone, "git", "ls-files", "-z", "--", *others).replace("\0", "\n")
            parses.append(float(world.run(clone, str(baseline), stdin=files)))
            start = time.perf_counter()
            world.run(clone, "git", "lore", "ingest")
            ingests.append(time.perf_counter() - start)
            shutil.rmtree(clone)

    parse, ingest = statistics.median(parses[1:]), statistics.median(ingests[1:])
    if parse == 0:
        parser.error("the repository has no source file that tree-sitter parses")
    print(f"{os.cpu_count()} cores, median of {args.runs} interleaved runs after a warm-up")
    print(f"{'parse only':<16}{parse * 1000:8.1f} ms")
    print(f"{'git lore ingest':<16}{ingest * 1000:8.1f} ms")
    print(f"{'ratio':<16}{ingest / parse:8.2f}")


if __name__ == "__main__":
    main()
