"""Compares two builds by the processor time of whole commands: `compare.py OLD NEW`."""

import argparse
import json
import os
import resource
import uuid
from collections.abc import Callable, Mapping
from contextlib import ExitStack

from common import World, interleaved_timers, positive, sealed_world
from corpus import COMMON_WORDS, Corpus
from stores import Notes, Store, as_lines, start_repository

# These take seconds, and the other commands milliseconds.
BULK = ("batch", "first_search", "list")
EVERYDAY = ("search", "status", "blame", "hook", "write", "sync")
FETCH_MEMORY = "remote.origin.fetch=+refs/lore/main:refs/lore-remote/origin/main"


def processor_time(action: Callable[[], object]) -> float:
    """Of the commands that the action runs and of their children. A busy machine changes it little."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    action()
    return spent() - before


class Trial:
    """One build with a store of its own. Every build gets the same claims."""

    def __init__(self, world: World, size: int) -> None:
        self.store, self.notes = Store(world, world.root), Notes(Corpus())
        self.peak_mebibytes = 0.0
        claims = self.notes.take(size)
        self.oldest = str(claims[0]["subject"])
        self.store.claims.write_text(as_lines(claims))
        start_repository(world, self.store.repo, self.notes)
        world.run(world.root, "git", "clone", "--bare", "repo", "code.git")
        world.run(world.root, "git", "clone", "--bare", "repo", str(self.store.remote))
        self.store.git("remote", "add", "origin", str(self.store.remote))
        self.store.lore("init", "--no-hooks")
        self.store.lore("write", "--batch", stdin=self.store.claims.read_text())
        self.store.lore("sync")

    def clone(self, *source: str) -> Store:
        clone = Store(self.store.world, self.store.folder / uuid.uuid4().hex)
        self.store.world.run(self.store.folder, "git", "clone", *source, str(clone.repo))
        return clone

    def lore(self, *args: str, stdin: str = "") -> float:
        return processor_time(lambda: self.store.lore(*args, stdin=stdin))

    def batch(self) -> float:
        clone = self.clone("code.git")
        clone.lore("init", "--no-hooks")

        def write() -> None:
            cost = clone.world.measure(
                clone.repo, "git-lore", "write", "--batch", stdin=self.store.claims
            )
            self.peak_mebibytes = cost.mebibytes

        return processor_time(write)

    def first_search(self) -> float:
        clone = self.clone("--no-local", "--config", FETCH_MEMORY, str(self.store.remote))

        def search() -> None:
            if not json.loads(clone.lore("search", "--json", COMMON_WORDS))["claims"]:
                raise SystemExit("the clone found no claim")

        return processor_time(search)

    def list(self) -> float:
        return self.lore("list")

    def search(self) -> float:
        return self.lore("search", COMMON_WORDS)

    def status(self) -> float:
        return self.lore("status")

    def blame(self) -> float:
        return self.lore("blame", self.oldest)

    def hook(self) -> float:
        payload = {
            "session_id": str(uuid.uuid4()),
            "cwd": str(self.store.repo),
            "hook_event_name": "SessionStart",
        }

        def brief() -> None:
            # The hook exits 0 even when it fails, so only its text shows that it did the work.
            if "# Project memory" not in self.store.lore(
                "hook", "claude-code", stdin=json.dumps(payload)
            ):
                raise SystemExit("the hook gave no briefing")

        return processor_time(brief)

    def write(self) -> float:
        return self.lore("write", "--batch", stdin=as_lines(self.notes.take(1)))

    def sync(self) -> float:
        self.store.lore("write", "--batch", stdin=as_lines(self.notes.take(10)))
        return self.lore("sync")


def compare(trials: Mapping[str, Trial], command: str, runs: int) -> None:
    """Prints the median of the first build, and the ratio of each other build to it."""
    timers = {name: getattr(trial, command) for name, trial in trials.items()}
    (_, baseline), *others = interleaved_timers(timers, runs).items()
    ratios = "  ".join(f"{name} {seconds / baseline:.2f}" for name, seconds in others)
    print(f"{command:14}{baseline * 1000:9.1f} ms  {ratios}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", help="the baseline's git-lore")
    parser.add_argument("new", help="the git-lore to judge")
    parser.add_argument("--claims", type=positive, default=20_000)
    parser.add_argument(
        "--runs", type=positive, default=30, help="a tenth as many of the bulk commands"
    )
    args = parser.parse_args()
    with ExitStack() as worlds:
        trials = {}
        for name, binary in (("old", args.old), ("new", args.new)):
            os.environ["GIT_LORE"] = binary
            trials[name] = Trial(worlds.enter_context(sealed_world()), args.claims)
        for command in BULK:
            compare(trials, command, max(1, args.runs // 10))
        for command in EVERYDAY:
            compare(trials, command, args.runs)
        peaks = "  ".join(
            f"{name} {trial.peak_mebibytes:.0f} MiB" for name, trial in trials.items()
        )
        print(f"peak memory of the batch: {peaks}")


if __name__ == "__main__":
    main()
