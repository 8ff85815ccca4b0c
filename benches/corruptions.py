"""False claims made from real ones, to measure how many of them the oracle rejects."""

import random
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from oracle import Claim

WRITE = re.compile(r"process\.env\.(\w+) = |delete process\.env\.(\w+)")


def false_claims(claims: list[Claim], top: Path, chance: random.Random) -> dict[Claim, str]:
    """Each false claim, with the kind of its fault."""
    made = {false: kind for claim in claims for kind, false in reworded(claim)}
    files: dict[str, list[Claim]] = {}
    for claim in claims:
        files.setdefault(claim.path, []).append(claim)
    for path, neighbours in files.items():
        text = (top / path).read_text(errors="replace")
        made |= {false: "a write given as a read" for false in writes(path, text)}
        for claim in neighbours:
            made |= {false: kind for kind, false in mixed_up(claim, neighbours, chance)}
    # One line can state several things, so a change can land on another true claim.
    derived = set(claims)
    return {false: kind for false, kind in made.items() if false not in derived}


def reworded(claim: Claim) -> Iterator[tuple[str, Claim]]:
    field = "subject" if claim.predicate in ("read_by", "routed_in") else "object"
    value: str = getattr(claim, field)
    changes = {"a value cut short": value[:-1].strip(), "a longer value": f"{value}s"}
    if claim.predicate == "depends_on":
        changes["another version"] = re.sub(r"\d(?=\D*$)", lambda it: str(int(it[0]) ^ 1), value)
        changes["another role"] = value.partition(" (")[0] if " (" in value else f"{value} (dev)"
    if claim.predicate == "routed_in":
        method, _, route = value.partition(" ")
        changes["another method"] = f"route:{'POST' if method == 'route:GET' else 'GET'} {route}"
        changes["a prefix left out"] = f"{method} {re.sub(r'^/[^/]+(?=/)', '', route)}"
        changes["a prefix added"] = f"{method} /api{route.rstrip('/')}"
    for kind, changed in changes.items():
        yield (
            kind,
            replace(claim, subject=changed)
            if field == "subject"
            else replace(claim, object=changed),
        )


def mixed_up(
    claim: Claim, neighbours: list[Claim], chance: random.Random
) -> Iterator[tuple[str, Claim]]:
    """Borrows from a claim on other lines of the same file."""
    elsewhere = [
        other
        for other in neighbours
        if other.predicate == claim.predicate
        and (other.end < claim.start or other.start > claim.end)
    ]
    if elsewhere:
        other = chance.choice(elsewhere)
        yield "a neighbour's lines", replace(claim, start=other.start, end=other.end)
        yield "a neighbour's subject", replace(claim, subject=other.subject)


def writes(path: str, text: str) -> Iterator[Claim]:
    for number, line in enumerate(text.split("\n"), 1):
        if (write := WRITE.search(line)) and line.count("process.env") == 1:
            yield Claim(f"env:{write[1] or write[2]}", "read_by", path, path, number, number)
