"""What the manual says of each harness."""

import re
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
PAGE = TOP / "docs/reference/harnesses.md"


def job_command(title: str) -> str:
    lines = PAGE.read_text().split("\n## Commands for jobs\n")[1].splitlines()
    row = next(line for line in lines if line.startswith(f"| {title} | `"))
    return row.split("`")[1]


def table(columns: dict[str, dict[str, str]]) -> str:
    """`columns` has each harness's cell for each row."""
    names = dict.fromkeys(name for cells in columns.values() for name in cells)
    rows = [["", *columns, "Cursor, VS Code"]]
    for name in names:
        rows.append([name, *(cells.get(name, "") for cells in columns.values()), "untried"])
    lines = [f"| {' | '.join(row)} |" for row in rows]
    lines.insert(1, "|---" * len(rows[0]) + "|")
    return "\n".join(lines) + "\n"


def has(observed: str, any_version: bool) -> bool:
    documented = PAGE.read_text()
    if any_version:
        version = re.compile(r"^\| Version \|.*\n", re.MULTILINE)
        observed, documented = version.sub("", observed), version.sub("", documented)
    return f"\n{observed}\n" in documented
