"""Times `status` on a project whose derived notes are far behind: `derived_status.py PROJECT`."""

import argparse
import statistics
import sys
from functools import partial
from pathlib import Path

from common import positive, sealed_world, timed
from replay import clone


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--back", type=positive, default=300, help="commits since the ingest")
    parser.add_argument("--edits", type=positive, default=9)
    options = parser.parse_args()
    with sealed_world() as world:
        checkout = clone(world, options.project.resolve())
        run = partial(world.run, checkout)
        run("git", "checkout", "-qB", "main", f"newest~{options.back}")
        run("git-lore", "ingest")
        run("git", "merge", "-q", "--ff-only", "newest")
        first = timed(partial(run, "git-lore", "status"))
        if " 0 stale" in run("git-lore", "status"):
            sys.exit("nothing went stale")
        sources = run("git", "ls-files", "*.ts", "*.js", "*.py", "*.go", "*.rs").splitlines()
        later = []
        for path in sources[:: len(sources) // options.edits][: options.edits]:
            with (checkout / path).open("a") as file:
                file.write("one_more_edit\n")
            later.append(timed(partial(run, "git-lore", "status")))
    print(f"the first status    {first:.3f} s")
    for name, seconds in (("median", statistics.median(later)), ("worst", max(later))):
        print(f"after an edit, {name} {seconds:.3f} s, {seconds / first:.2f} of that")


if __name__ == "__main__":
    main()
