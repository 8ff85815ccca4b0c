"""Replays a repository's history as pull requests, and counts what people must do for the notes.

An agent writes notes on definitions at an old commit, and more on what later pull requests add.
When a pull request makes a note stale, the agent renews it. If the tool refuses that, the note
counts as no longer true and the agent retracts it. A person acts only when `status` asks.
"""

import argparse
import json
import random
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from clones import Clone, definitions
from common import World, positive, sealed_world

NEW_NOTE_EVERY = 5


@dataclass
class Team:
    """A developer who opens each pull request, and a lead who gates and merges it."""

    dev: Clone
    lead: Clone

    @classmethod
    def found(cls, world: World, source: Path, start: str, name: str) -> "Team":
        top = world.root / name
        world.run(world.root, "git", "init", "-q", "--bare", str(top / "origin.git"))
        world.run(source, "git", "push", "-q", str(top / "origin.git"), f"{start}:refs/heads/main")
        dev, lead = (Clone(world, top / person) for person in ("dev", "lead"))
        for clone in (dev, lead):
            world.run(top, "git", "clone", "-q", "origin.git", clone.path.name)
            clone.git("config", "user.email", f"{clone.path.name}@example.com")
            clone.lore("init")
            clone.lore("sync")
        objects = world.run(
            source, "git", "rev-parse", "--path-format=absolute", "--git-path", "objects"
        )
        (dev.path / ".git/objects/info/alternates").write_text(objects)
        return cls(dev, lead)

    def open_pull_request(self, commit: str) -> None:
        self.dev.git("switch", "-q", "-c", commit)
        self.dev.git("read-tree", "--reset", "-u", commit)
        self.dev.git("commit", "-q", "--allow-empty", "-m", commit)

    def merge(self, branch: str, number: int) -> None:
        """Squashes every other one, and deletes the branch."""
        self.dev.git("push", "-q", "origin", branch)
        self.lead.git("fetch", "-q")
        how = "--squash" if number % 2 else "--no-ff"
        self.lead.git("merge", "-q", how, "--no-commit", f"origin/{branch}")
        self.lead.git("commit", "-q", "--allow-empty", "-m", f"Merge {branch}")
        self.lead.git("push", "-q", "origin", "main", f":{branch}")
        self.dev.git("switch", "-q", "main")
        self.dev.git("pull", "-q", "--prune")
        self.dev.git("branch", "-q", "-D", branch)


@dataclass
class Tally:
    notes: set[str] = field(default_factory=set)
    untrue: set[str] = field(default_factory=set)
    acts: Counter[str] = field(default_factory=Counter)
    commands: int = 0
    renewals: int = 0
    failed_gates: int = 0


def write_note(agent: Clone, place: tuple[str, str, int, int], tally: Tally) -> None:
    """Half of the notes cite the definition, and the others its first lines."""
    path, name, start, end = place
    note = [f"{name} in {path}, {len(tally.notes)}", "gotcha", "Its callers rely on the order."]
    cited = [f"{path}#{name}"] * (len(tally.notes) % 2) + [f"{path}:{start}-{end}"]
    for citation in cited:
        written = agent.attempt("write", *note, "--file", citation)
        if written.returncode == 0:
            tally.notes.add(json.loads(written.stdout)["claims"][0]["id"])
            return


def keep_notes_true(agent: Clone, tally: Tally) -> None:
    for claim in agent.lore("verify")["claims"]:
        if claim["freshness"] == "stale" and claim["id"] not in tally.untrue:
            renewal = agent.attempt("verify", "--accept", claim["id"])
            if renewal.returncode == 0 and json.loads(renewal.stdout)["commit"]:
                tally.renewals += 1
            else:
                agent.lore("retract", claim["id"], "--reason", "its code is gone")
                tally.untrue.add(claim["id"])


def do_what_status_asks(person: Clone, tally: Tally) -> None:
    def act(*args: str) -> None:
        tally.commands += 1
        tally.acts.update(claim["id"] for claim in person.lore(*args)["claims"])

    status = person.lore("status")
    if status["agents"]:
        act("promote", "--all", "--approve")
        status = person.lore("status")
    if status["renewals"]:
        act("approve", "--renewals")
    if status["pending_retractions"]:
        claims = person.lore("list")["claims"]
        act("approve", *(claim["id"] for claim in claims if claim.get("pending_retraction")))


def replay_notes(team: Team, commits: list[str], policy: str, count: int) -> str:
    dev, lead, agent, tally = team.dev, team.lead, team.dev.agent(), Tally()
    rng = random.Random(1)
    lead.lore("policy", "review", policy)
    lead.lore("sync")
    dev.lore("sync")
    # Notes on files that never change would flatter both policies.
    places = definitions(dev, dev.git("diff", "--name-only", "HEAD", commits[-1]).splitlines())
    for place in rng.sample(places, min(count, len(places))):
        write_note(agent, place, tally)
    do_what_status_asks(dev, tally)
    for number, commit in enumerate(commits):
        team.open_pull_request(commit)
        changed = definitions(dev, dev.git("diff", "--name-only", "main").splitlines())
        if changed and number % NEW_NOTE_EVERY == 0:
            write_note(agent, rng.choice(changed), tally)
        keep_notes_true(agent, tally)
        do_what_status_asks(dev, tally)
        team.merge(commit, number)
        tally.failed_gates += not lead.passes_gate("--base", "HEAD^")

    true = tally.notes - tally.untrue
    listed = {claim["id"]: claim for claim in lead.agent().lore("list", "--all")["claims"]}
    queued = {claim["id"] for item in lead.lore("review")["items"] for claim in item["claims"]}
    hidden = [
        note
        for note in tally.notes
        if note not in listed
        or (note in true and listed[note]["freshness"] == "elsewhere" and note not in queued)
    ]
    fresh = sum(listed[note]["freshness"] == "fresh" for note in true if note in listed)
    acts = [
        sum(tally.acts[note] for note in notes) / max(len(notes), 1)
        for notes in (true, tally.untrue)
    ]
    cells = [policy, len(tally.notes), len(true), fresh, tally.renewals, tally.commands]
    cells += [f"{acts[0]:.2f}", f"{acts[1]:.2f}", tally.failed_gates, len(hidden)]
    return "| " + " | ".join(map(str, cells)) + " |"


def replay_derived(team: Team, commits: list[str]) -> str:
    team.lead.git("config", "lore.autoIngest", "true")
    team.lead.lore("sync")
    failed = without_base = left_stale = 0
    for number, commit in enumerate(commits):
        team.open_pull_request(commit)
        team.merge(commit, number)
        failed += not team.lead.passes_gate("--base", "HEAD^")
        without_base += not team.lead.passes_gate()
        team.lead.lore("sync")
        left_stale += team.lead.lore("status")["stale"] > 0
    return (
        f"With only derived claims, the gate failed {failed} of {len(commits)} pull requests. "
        f"Without `--base` it failed {without_base}. "
        f"After {left_stale} of them, a claim was still stale once `sync` had run `ingest`."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="a clone with enough history")
    parser.add_argument("--commits", type=positive, default=200)
    parser.add_argument("--notes", type=positive, default=60, help="how many at the start")
    parser.add_argument("--only", choices=["before", "after", "derived"])
    options = parser.parse_args()
    source = options.repository.resolve()
    with sealed_world() as world:
        listing = ["rev-list", "--first-parent", "--reverse", f"-{options.commits + 1}", "HEAD"]
        start, *commits = world.run(source, "git", *listing).split()
        print(f"{len(commits)} commits of {source.name}, up to {commits[-1][:10]}\n")
        print(
            "| Policy | Notes | Stayed true | Fresh at the end | Renewals | A person's commands "
            "| Acts for a true note | Acts for another | Failed gates | Hidden |"
        )
        print("|---" * 10 + "|")
        for policy in ("before", "after"):
            if options.only in (None, policy):
                team = Team.found(world, source, start, policy)
                print(replay_notes(team, commits, policy, options.notes), flush=True)
        if options.only in (None, "derived"):
            start, *commits = [start, *commits][-101:]
            print(f"\n{replay_derived(Team.found(world, source, start, 'derived'), commits)}")


if __name__ == "__main__":
    main()
