"""How often the rules for credentials refuse a line of real code or docs.

Give it directories, such as checkouts. It prints a table, and with --show each refused line, so
that a reader can tell real-looking keys from false refusals. $FIND_CREDENTIALS names a build of the
example program.
"""

import argparse
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from common import release_build

SUFFIXES = {
    *(
        ".c",
        ".h",
        ".go",
        ".java",
        ".js",
        ".jsx",
        ".kt",
        ".mjs",
        ".php",
        ".py",
        ".rb",
        ".rs",
        ".sh",
        ".ts",
        ".tsx",
    ),
    *(".md", ".mdx", ".rst", ".toml", ".yaml", ".yml"),
}
LONGEST_LINE = 2000


def sources(top: Path) -> Iterator[tuple[str, list[str]]]:
    """Source files, docs and settings, but not minified files or those in another encoding."""
    for path in sorted(top.rglob("*")):
        if (
            path.suffix in SUFFIXES
            and path.is_file()
            and not {".git", "site-packages"} & set(path.parts)
        ):
            try:
                lines = path.read_bytes().decode().split("\n")
            except UnicodeDecodeError:
                continue
            if max(map(len, lines)) <= LONGEST_LINE:
                yield str(path), lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directories", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="print the refused lines")
    args = parser.parse_args()
    program = os.environ.get("FIND_CREDENTIALS") or release_build("--example", "find_credentials")
    table = ["| Directory | Lines that are not blank | Refused |", "|---|--:|--:|"]
    for top in args.directories:
        files = dict(sources(top))
        found = subprocess.run(
            [program], input="\n".join(files), stdout=subprocess.PIPE, text=True, check=True
        )
        refused = [row.split("\t") for row in found.stdout.splitlines()]
        if args.show:
            for path, number, kind in refused:
                quoted = files[path][int(number) - 1].strip()
                print(f"{Path(path).relative_to(top.parent)}:{number}: {kind}: {quoted}")
        filled = sum(1 for lines in files.values() for line in lines if line.strip())
        table.append(f"| {top.name} | {filled:,} | {len(refused)} |")
    print("\n".join(table))


if __name__ == "__main__":
    main()
