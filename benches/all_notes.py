"""Prints every note that a project's `.lore.md` has had, as one file: `all_notes.py REPO COMMIT`.

Of a note's versions, and of notes with one title, the latest stands.
"""

import re
import sys
from pathlib import Path

from checkpoints import git

ENTRY = re.compile(r"^### (.+)$|^(<!-- lore:(\S+) -->\n\* \*\*(.+?)\*\*:.*)$", re.MULTILINE)


def main() -> None:
    repository, commit = Path(sys.argv[1]), sys.argv[2]
    seen: set[str] = set()
    categories: dict[str, list[str]] = {}
    for version in git(repository, "log", "--format=%H", commit, "--", ".lore.md").split():
        category = ""
        text = git(repository, "show", f"{version}:.lore.md")
        for heading, entry, marker, title in ENTRY.findall(text):
            category = heading or category
            if entry and seen.isdisjoint([marker, title]):
                seen.update([marker, title])
                categories.setdefault(category, []).append(entry)
    print("## Long-term Knowledge")
    for category, entries in categories.items():
        print(f"\n### {category}\n\n" + "\n\n".join(entries))


if __name__ == "__main__":
    main()
