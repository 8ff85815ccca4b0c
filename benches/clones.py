"""A clone in a benchmark that plays a team, and the code that its agent can write notes on."""

import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from subprocess import CompletedProcess, run
from typing import Any

from common import World

SOURCE = re.compile(r"\.(rs|py|[cm]?[jt]sx?|go)$")
DEFINITION = re.compile(r"^\s*(?:pub |export |async )*(?:def|fn|func|function) (\w+)")
SPAN_LINES = 8
GATE_FAILED = 3


@dataclass
class Clone:
    world: World
    path: Path

    def git(self, *args: str) -> str:
        return self.world.run(self.path, "git", *args).strip()

    def try_to_run(self, *command: str) -> CompletedProcess[str]:
        return run(
            command,
            cwd=self.path,
            env=self.world.environment,
            capture_output=True,
            text=True,
            check=False,
        )

    def attempt(self, *args: str) -> CompletedProcess[str]:
        return self.try_to_run("git", "lore", "--json", *args)

    def lore(self, *args: str) -> Any:
        return json.loads(self.world.run(self.path, "git", "lore", "--json", *args))

    def passes_gate(self, *options: str) -> bool:
        result = self.attempt("verify", "--strict", *options)
        if result.returncode not in (0, GATE_FAILED):
            sys.exit(result.stderr)
        return result.returncode == 0

    def agent(self, session: str = "agent") -> "Clone":
        return Clone(self.world.with_variables(LORE_SESSION=session), self.path)


def definitions(clone: Clone, paths: list[str]) -> list[tuple[str, str, int, int]]:
    """The path, the name, and the first lines of each function."""
    found = []
    for path in filter(SOURCE.search, paths):
        if (clone.path / path).is_file():
            lines = (clone.path / path).read_text(errors="replace").splitlines()
            for number, line in enumerate(lines, 1):
                if match := DEFINITION.match(line):
                    found.append((path, match[1], number, min(number + SPAN_LINES, len(lines))))
    return found
