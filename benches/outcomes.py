#!/usr/bin/env python3
"""Measures on any real repository how often git lore is wrong: staleness, derived claims, merges,
reverts, briefings.
"""

import argparse
import json
import random
import statistics
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import staleness
from common import World, positive, sealed_world
from corruptions import false_claims
from oracle import PREDICATES, Claim, is_borne_out

MEASURES = ["staleness", "derived", "briefings", "merges"]


@dataclass(frozen=True)
class Clone:
    world: World
    path: Path

    def git(self, *args: str) -> str:
        return self.world.run(self.path, "git", *args).strip()

    def lore(self, *args: str, agent: str = "") -> Any:
        return json.loads(
            self.world.with_variables(LORE_SESSION=agent).run(
                self.path, "git-lore", "--json", *args
            )
        )

    def succeeds(self, *command: str, agent: str = "") -> bool:
        environment = {**self.world.environment, "LORE_SESSION": agent}
        return (
            subprocess.run(
                command, cwd=self.path, env=environment, capture_output=True, check=False
            ).returncode
            == 0
        )

    def live(self) -> list[tuple[str, str]]:
        return [(claim["id"], claim["state"]) for claim in self.lore("list")["claims"]]

    def forget_memory(self) -> None:
        for name in self.git("for-each-ref", "--format=%(refname)", "refs/lore").split():
            self.git("update-ref", "-d", name)


def share(label: str, wrong: list[str], total: int) -> None:
    print(f"{label}: {len(wrong)} of {total} ({100 * len(wrong) / max(total, 1):.2f}%)", flush=True)
    for example in wrong[:10]:
        print(f"    {example}")


def derived_claims(clone: Clone, chance: random.Random) -> None:
    derived = map(Claim.from_json, clone.lore("ingest")["claims"])
    claims = sorted((claim for claim in derived if claim.predicate in PREDICATES), key=str)
    wrong = [str(claim) for claim in claims if not is_borne_out(claim, clone.path)]
    share("derived claims that are false", wrong, len(claims))

    kinds = false_claims(claims, clone.path, chance)
    accepted = [f"{kinds[claim]}: {claim}" for claim in kinds if is_borne_out(claim, clone.path)]
    share("corrupted claims that the oracle accepts", accepted, len(kinds))
    print(f"the oracle rejected {len(kinds) - len(accepted)}; it was given:")
    for kind, count in Counter(kinds.values()).most_common():
        print(f"    {count} with {kind}")


def briefings(clone: Clone, commits: list[str]) -> None:
    """Each recent commit's title is a task, and the files that it changed are the task's."""
    sizes = []
    for commit in commits:
        files = clone.git(
            "diff", "--name-only", "--diff-filter=M", f"{commit}~", commit
        ).splitlines()[:5]
        task = clone.git("log", "-1", "--format=%s", commit)
        briefing = clone.lore("context", *(f"--files={file}" for file in files), "--", task)
        claims = [clone.lore("show", given["id"])["claims"][0] for given in briefing["delivered"]]
        cited = {clone.path / place["path"] for claim in claims for place in claim["evidence"]}
        if cited:
            sizes.append(
                (
                    len(briefing["text"].encode()),
                    sum(path.stat().st_size for path in cited if path.is_file()),
                )
            )
    if sizes:
        own, cited_bytes = (statistics.median(side) for side in zip(*sizes, strict=True))
        ratio = statistics.median(spared / size for size, spared in sizes)
        print(
            f"briefing: {own:.0f} bytes against {cited_bytes:.0f} in the files it cites; "
            f"median ratio {ratio:.1f}"
        )


def learn(clone: Clone, commit: str, agent: str, shared: str) -> None:
    """An agent at a commit of its own derives claims, writes a note, and gives a value for a key
    that others do too.
    """
    clone.git("reset", "--hard", commit)
    clone.lore("ingest", agent=agent)
    clone.lore("write", f"What {agent} saw", "gotcha", f"It worked on {commit}.", agent=agent)
    clone.lore("write", "repository", "uses", "git", agent=agent)
    (clone.path / "SETTING").write_text(f"value = {shared}\n")
    clone.lore("write", "setting", "is", shared, "--file", "SETTING:1-1", agent=agent)


def merges_and_reverts(
    clone: Clone, commits: list[str], trials: int, chance: random.Random
) -> None:
    """No pair here needs a person: they agree, or only the later one's evidence holds at `HEAD`."""
    stopped, misreverted = [], []
    for _ in range(trials):
        newer, older = (commits[at] for at in sorted(chance.sample(range(len(commits)), 2)))
        clone.forget_memory()
        learn(clone, older, "early", "100")
        learn(clone, newer, "late", "200")
        clone.git("add", "SETTING")
        clone.git("commit", "-m", "Set it")
        first, second = chance.sample(["early", "late"], 2)
        clone.lore("promote", first)
        before, pair = clone.live(), f"{older[:10]} and {newer[:10]}"
        if not clone.succeeds("git-lore", "promote", second):
            stopped.append(pair)
            continue
        merged = clone.live()
        revert = clone.lore("revert", "main")["commit"]
        misreverted += [f"the merge of {pair}"] * (clone.live() != before)
        clone.lore("revert", revert)
        misreverted += [f"the revert of {pair}"] * (clone.live() != merged)
        clone.lore("write", "A later thought", "gotcha", "It may be wrong.", agent="bad")
        clone.lore("write", "setting", "is", "value", "--file", "SETTING:1-1", agent="bad")
        clone.lore("promote", "bad")
        clone.lore("revert", "--session", "bad")
        misreverted += [f"a session after {pair}"] * (clone.live() != merged)
    share("merges that should have succeeded and did not", stopped, trials)
    share("reverts that did not restore the live claims", misreverted, 3 * (trials - len(stopped)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", help="a path or URL to clone")
    parser.add_argument(
        "--back", type=positive, default=200, help="first-parent commits (default: %(default)s)"
    )
    parser.add_argument(
        "--spans", type=positive, default=750, help="spans of 3 to 12 lines (default: %(default)s)"
    )
    parser.add_argument(
        "--trials", type=positive, default=20, help="merges, and briefings (default: %(default)s)"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=MEASURES)
    args = parser.parse_args()
    chance = random.Random(args.seed)
    source = (
        str(Path(args.repository).resolve()) if Path(args.repository).exists() else args.repository
    )

    with sealed_world() as world:
        clone = Clone(world, world.root / "clone")
        world.run(world.root, "git", "config", "--global", "safe.directory", "*")
        world.run(world.root, "git", "clone", source, str(clone.path))
        clone.git("remote", "remove", "origin")
        commits = clone.git(
            "rev-list", "--first-parent", f"--max-count={args.back + 1}", "HEAD"
        ).split()
        if len(commits) < 2:
            parser.error("the repository needs at least two commits")
        print(f"at {commits[0][:10]}, from {len(commits) - 1} commits back")

        if "staleness" in args.only:
            result = staleness.measure(
                world, clone.path, commits[-1], commits[0], args.spans, chance
            )
            share(
                "unchanged spans called stale",
                [span.name for span in result.false_alarms],
                result.unchanged,
            )
            share("injected edits missed", [span.name for span in result.missed], result.cited)
            clone.forget_memory()
        if "derived" in args.only:
            derived_claims(clone, random.Random(args.seed))
        if "briefings" in args.only:
            clone.lore("ingest")
            briefings(clone, commits[:-1][: args.trials])
        if "merges" in args.only:
            merges_and_reverts(clone, commits, args.trials, chance)


if __name__ == "__main__":
    main()
