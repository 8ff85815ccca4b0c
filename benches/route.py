"""Replays real commits as squash-merged pull requests, with notes that ride in `.lore.md`.

One person runs `setup`. After that only agents and CI run `git lore`. Three clones, a new
throw-away clone and a teammate without the program take turns, and the host merges with no driver.
A pull request is opened before the one ahead of it is merged, wherever its patch allows that.
"""

import argparse
import random
import re
import shutil
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import CompletedProcess

from clones import Clone, definitions
from common import CHECKOUT, World, positive, sealed_world

RECIPE = str(CHECKOUT / "contrib/ci/check.sh")
THROW_AWAY = "cloud"
WITHOUT_TOOL = "dan"
AUTHORS = ("ann", "bob", THROW_AWAY, "cy", WITHOUT_TOOL)
CATEGORIES = ("gotcha", "pattern", "decision")
STALE_TITLE = re.compile(r"^  [0-9a-f]{10} (.*?) \(\w+\)", re.MULTILINE)


@dataclass
class PullRequest:
    author: Clone
    branch: str


@dataclass
class Replay:
    world: World
    source: Path
    rng: random.Random
    # The titles of the notes that were written and not withdrawn.
    expected: set[str] = field(default_factory=set)
    tally: Counter[str] = field(default_factory=Counter)

    def place(self, name: str) -> Clone:
        if name not in (WITHOUT_TOOL, "host"):
            return Clone(self.world, self.world.root / name)
        # The sealed world puts the program first on the path.
        folders = self.world.environment["PATH"].split(":")
        path = ":".join(folder for folder in folders if not Path(folder, "git-lore").exists())
        return Clone(self.world.with_variables(PATH=path), self.world.root / name)

    def clone(self, name: str, *options: str) -> Clone:
        clone = self.place(name)
        url = (self.world.root / "origin.git").as_uri()
        clone.world.run(self.world.root, "git", "clone", "-q", *options, url, name)
        clone.git("config", "user.email", f"{name}@example.com")
        return clone

    def found_team(self, start: str) -> None:
        origin = str(self.world.root / "origin.git")
        self.world.run(self.world.root, "git", "init", "-q", "--bare", origin)
        self.world.run(self.source, "git", "push", "-q", origin, f"{start}:refs/heads/main")
        ann = self.clone("ann")
        ann.git("lore", "setup", "claude-code")
        commit_all(ann, "Set up git lore")
        ann.git("push", "-q")
        for name in ("bob", "cy", WITHOUT_TOOL):
            self.clone(name)
        (self.clone("host").path / ".git/info/attributes").write_text(".lore.md merge=text\n")

    def begin(self, number: int, commit: str) -> PullRequest | None:
        """Makes the commit's change on a new branch. None if it needs the one before it."""
        name = AUTHORS[number % len(AUTHORS)]
        if name == THROW_AWAY:
            shutil.rmtree(self.place(name).path, ignore_errors=True)
            author = self.clone(name, "--depth=1")
        else:
            author = self.place(name)
            author.git("switch", "-q", "main")
            author.git("pull", "-q", "--prune")
        patch = self.world.root / "change.patch"
        command = ["git", "diff", "--binary", f"--output={patch}", f"{commit}^", commit]
        self.world.run(self.source, *command)
        if author.try_to_run("git", "apply", "--allow-empty", "--index", str(patch)).returncode:
            return None
        author.git("switch", "-q", "-c", f"change-{number}")
        return PullRequest(author, f"change-{number}")

    def write_notes(self, request: PullRequest) -> None:
        """Up to two on the functions of the changed files, and at times one that cites nothing."""
        agent = request.author.agent(request.branch)
        places = definitions(agent, agent.git("diff", "--name-only", "HEAD").splitlines())
        chosen = self.rng.sample(places, min(len(places), 2))
        notes = [(name, ["--file", f"{path}:{first}-{last}"]) for path, name, first, last in chosen]
        if self.rng.randrange(3) == 0:
            notes.append((self.rng.choice(["Releases", "Tests", "Docs", "Windows"]), []))
        for topic, citation in notes:
            self.tally["notes"] += 1
            title = f"{topic.replace('_', ' ').strip()} {self.tally['notes']}"
            text = "Its callers rely on the order."
            agent.lore("write", title, self.rng.choice(CATEGORIES), text, *citation)
            self.expected.add(title)

    def job(self, event: str, source: str) -> CompletedProcess[str]:
        job = Clone(self.world.with_variables(EVENT=event), self.world.root / "job")
        self.world.run(self.world.root, "git", "init", "-q", "job")
        job.git("remote", "add", "origin", (self.world.root / "origin.git").as_uri())
        job.git("fetch", "-q", "--depth=1", "origin", source)
        job.git("checkout", "-q", "--detach", "FETCH_HEAD")
        result = job.try_to_run("sh", RECIPE)
        shutil.rmtree(job.path)
        return result

    def check(self, request: PullRequest) -> CompletedProcess[str]:
        """Runs CI on the host's merge. If that conflicts, the author merges main first."""
        host = self.place("host")
        host.git("fetch", "-q")
        host.git("switch", "-q", "--detach", "origin/main")
        merge = ["merge", "-q", "--no-ff", "--no-edit", f"origin/{request.branch}"]
        if host.try_to_run("git", *merge).returncode:
            self.tally["conflicts"] += 1
            host.git("merge", "--abort")
            update(request)
            host.git("fetch", "-q")
            host.git(*merge)
        host.git("push", "-q", "-f", "origin", "HEAD:refs/pull/1/merge")
        return self.job("pull_request", "refs/pull/1/merge")

    def deal_with(self, request: PullRequest, titles: list[str]) -> None:
        """An agent renews what it can. The teammate edits the entry, as the message says."""
        update(request)
        for title in titles:
            if request.author.path.name == WITHOUT_TOOL:
                self.tally["by hand"] += 1
                vouch_for(request.author.path / ".lore.md", title)
                continue
            agent = request.author.agent(request.branch)
            note = next(c["id"] for c in agent.lore("list")["claims"] if c["subject"] == title)
            if agent.attempt("verify", "--accept", note).returncode == 0:
                self.tally["renewed"] += 1
            else:
                self.tally["retracted"] += 1
                agent.lore("retract", note, "--reason", "its code is gone")
                self.expected.remove(title)
        push(request)

    def land(self, request: PullRequest) -> None:
        result = self.check(request)
        if result.returncode:
            self.tally["stopped"] += 1
            self.deal_with(request, STALE_TITLE.findall(result.stdout.partition("Checked")[2]))
            result = self.check(request)
        if result.returncode:
            sys.exit(f"{request.branch} stays red:\n{result.stdout}{result.stderr}")
        host = self.place("host")
        host.git("reset", "-q", "--soft", "origin/main")
        commit_all(host, request.branch)
        host.git("push", "-q", "origin", "HEAD:main", f":{request.branch}")
        self.tally["red"] += self.job("push", "refs/heads/main").returncode != 0

    def run(self, commits: list[str]) -> None:
        ahead = None
        for number, commit in enumerate(commits):
            request = self.begin(number, commit)
            self.tally["overlapping"] += bool(request and ahead)
            if request is None and ahead:
                self.land(ahead)
                ahead = None
                request = self.begin(number, commit)
            if request is None:
                sys.exit(f"the patch of {commit} does not apply")
            if request.author.path.name != WITHOUT_TOOL:
                self.write_notes(request)
            push(request)
            if ahead:
                self.land(ahead)
            ahead = request
        if ahead:
            self.land(ahead)

    def count_what_agents_get(self) -> None:
        readers = [self.place(name) for name in ("ann", "bob", "cy")]
        for reader in readers:
            reader.git("switch", "-q", "main")
            reader.git("pull", "-q", "--prune")
        for reader in [*readers, self.clone("newcomer"), self.clone("shallow", "--depth=1")]:
            notes = reader.agent("reader").lore("list", "--state", "active")["claims"]
            titles = {note["subject"] for note in notes}
            self.tally["lost"] += len(self.expected - titles)
            self.tally["undead"] += len(titles - self.expected)
            self.tally["unserved"] += sum(n["freshness"] in ("stale", "elsewhere") for n in notes)
            self.tally["dirty"] += bool(reader.git("status", "--porcelain"))


def commit_all(clone: Clone, message: str) -> None:
    clone.git("add", "-A")
    clone.git("commit", "-q", "--allow-empty", "-m", message)


def push(request: PullRequest) -> None:
    commit_all(request.author, request.branch)
    request.author.git("push", "-q", "origin", request.branch)


def update(request: PullRequest) -> None:
    request.author.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
    request.author.git("push", "-q", "origin", request.branch)


def vouch_for(file: Path, title: str) -> None:
    lines = file.read_text().splitlines(keepends=True)
    start = next(at for at, line in enumerate(lines) if line.startswith(f"* **{title}**"))
    del lines[next(at for at in range(start, len(lines)) if "<!-- git-lore:" in lines[at])]
    file.write_text("".join(lines))


ROWS = {
    "overlapping": "Pull requests opened while another was open",
    "conflicts": "Conflicts at the host, each mended by `git pull`",
    "notes": "Notes written",
    "stopped": "Pull requests stopped for a note that they made stale",
    "renewed": "Notes that an agent renewed",
    "retracted": "Notes that an agent retracted",
    "by hand": "Notes that the teammate without the program dealt with",
    "red": "Red runs on the default branch",
    "lost": "Notes missing at the end, over five clones",
    "undead": "Retracted notes that are still served there",
    "unserved": "Notes that are stale or elsewhere there",
    "dirty": "Those clones with a changed file",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--commits", type=positive, default=40)
    parser.add_argument("--until", default="HEAD", help="the last commit to replay")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    source = options.repository.resolve()
    with sealed_world() as world:
        listing = ["rev-list", "--first-parent", "--reverse", f"-{options.commits + 1}"]
        start, *commits = world.run(source, "git", *listing, options.until).split()
        replay = Replay(world, source, random.Random(options.seed))
        replay.found_team(start)
        replay.run(commits)
        replay.count_what_agents_get()
    print(f"| {len(commits)} commits, up to `{commits[-1][:10]}` | |\n|---|---|")
    for name, row in ROWS.items():
        print(f"| {row} | {replay.tally[name]} |")
    sys.exit(any(replay.tally[name] for name in ("red", "lost", "undead", "dirty")))


if __name__ == "__main__":
    main()
