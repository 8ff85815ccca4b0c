"""Checking a derived claim by other means than the extractor's: Python's own parsers, and patterns over the lines."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

WORD = re.compile(r"\w+")
COMMENT_STARTS = ("//", "/*", "* ", "# ")
# What an extractor adds to a value.
REMARKS = {"dev", "peer", "optional", "build", "indirect", "workspace"}


def is_borne_out(claim: dict[str, Any], top: Path) -> bool:
    place = claim["evidence"][0]
    path, subject, predicate, value = top / place["path"], claim["subject"], claim["predicate"], claim["object"]
    text = path.read_text(errors="replace")
    cited = text.split("\n")[place["start"] - 1 : place["end"]]
    code = "\n".join(line for line in cited if not line.lstrip().startswith(COMMENT_STARTS))
    if path.name == "package.json" and predicate in ("depends_on", "runs_command"):
        return in_package(json.loads(text), subject, predicate, value)
    if path.suffix == ".toml" and predicate == "depends_on":
        return WORD.findall(value)[0] in WORD.findall(json.dumps(tomllib.loads(text)))
    if predicate == "imports":
        return re.search(r"\b(import|require|from|use|crate)\b|^\s*\S*\s*\"", code) is not None and states(code, value)
    if predicate == "read_by":
        return "env" in code.lower() and states(code, subject.removeprefix("env:"))
    if predicate == "routed_in":
        # A prefix or a chained path can stand anywhere in the file, but the cited lines must register the method.
        # In a wrapped call they hold the path alone, and the method is on the line above.
        above = text.split("\n")[place["start"] - 2] if code.lstrip().startswith(("'", '"')) else ""
        method, _, route = subject.removeprefix("route:").lower().partition(" ")
        verbs = "all|any|use|route|handle|handlefunc" if method == "any" else f"{re.escape(method)}|on"
        return states(text.lower(), route) and re.search(rf"\b({verbs})\b", f"{above} {code}".lower()) is not None
    return states("\n".join(cited), value)


def in_package(package: dict[str, Any], subject: str, predicate: str, value: str) -> bool:
    if predicate == "runs_command":
        return bool(package["scripts"][subject.partition("#")[2]].strip() == value)
    tables = (table for name, table in package.items() if name.lower().endswith("dependencies"))
    return any(value.startswith(f"{name} {version}") for table in tables for name, version in table.items())


def states(text: str, value: str) -> bool:
    return set(WORD.findall(value)) - REMARKS <= set(WORD.findall(text))
