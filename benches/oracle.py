"""Judges a derived claim without any of the extractors' code or parsers.

A claim is borne out if its file states exactly that, and states it on the cited lines.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

import oracle_code as code
import oracle_files as files
from oracle_files import Statement

Reader = Callable[[str, str], Iterable[Statement]]

# The first pattern that matches the end of a path gives its reader.
READERS: dict[str, Reader] = {
    "*.[jt]s *.[cm][jt]s *.[jt]sx": code.script,
    "*.py *.pyi": code.python,
    "*.go": code.go,
    "*.rs": code.rust,
    "package.json": files.package_json,
    "pnpm-workspace.yaml": files.pnpm_workspace,
    "Cargo.toml": files.cargo,
    "pyproject.toml": files.pyproject,
    "requirements*.txt": files.requirements,
    "go.mod go.work": files.go_module,
    "[Mm]akefile GNUmakefile": files.makefile,
    "[Jj]ustfile .justfile": files.justfile,
    ".github/workflows/*.y*ml": files.github_workflow,
    ".gitlab-ci.yml": files.gitlab_pipeline,
    "compose*.y*ml docker-compose*.y*ml": files.compose,
    "*.md *.markdown": files.markdown,
    "*[Dd]ockerfile* *Containerfile*": files.dockerfile,
}
# Any other predicate comes from a project's own patterns, which the oracle does not judge.
PREDICATES = {
    *("depends_on", "has_entry_point", "has_workspace_member", "runs_command", "has_target"),
    *("uses_image", "exposes_port", "has_section", "imports", "read_by", "routed_in"),
}


@dataclass(frozen=True)
class Claim:
    subject: str
    predicate: str
    object: str
    path: str
    start: int
    end: int

    @classmethod
    def from_json(cls, claim: dict[str, Any]) -> "Claim":
        cited = (claim["evidence"][0][field] for field in ("path", "start", "end"))
        return cls(claim["subject"], claim["predicate"], claim["object"], *cited)

    def __str__(self) -> str:
        return f"{self.path}:{self.start}: {self.subject} {self.predicate} {self.object!r}"


def is_borne_out(claim: Claim, top: Path) -> bool:
    text = (top / claim.path).read_text(encoding="utf-8-sig", errors="replace")
    cited = "\n".join(text.split("\n")[claim.start - 1 : claim.end])
    return any(
        claim.start <= place <= claim.end if isinstance(place, int) else place in cited
        for subject, predicate, value, place in statements(claim.path, text)
        if (subject, predicate, value.strip()) == (claim.subject, claim.predicate, claim.object)
    )


@cache
def statements(path: str, text: str) -> list[Statement]:
    for patterns, read in READERS.items():
        if any(fnmatchcase(f"/{path}", f"*/{pattern}") for pattern in patterns.split()):
            return list(read(path, text))
    return []
