#!/usr/bin/env python3
"""Times the shapes of work that could grow by the square, at a usual size and at ten times that."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from common import Cost, World, interleaved_medians, sealed_world, timed
from corpus import Corpus
from scale import compare, report, shown
from stores import Claim, Store, as_lines

from sessions import Transcripts

# Ten times the job may cost this much, which leaves room for noise and for a logarithm.
LINEAR = "<= 15"
LINES = range(1, 11)
Costs = dict[str, Cost]


def new_store(world: World) -> Store:
    store = Store(world, Path(tempfile.mkdtemp(dir=world.root)))
    store.repo.mkdir()
    store.git("init")
    store.git("commit", "--allow-empty", "-m", "Start")
    store.lore("init", "--no-hooks")
    return store


def cost(store: Store, *args: str, claims: Iterable[Claim] = ()) -> Cost:
    store.claims.write_text(as_lines(claims))
    return store.world.measure(store.repo, "git-lore", *args, stdin=store.claims)


def values(predicate: str, count: int) -> list[Claim]:
    return [{"subject": "app", "predicate": predicate, "object": f"v{n}"} for n in range(count)]


def write_code(store: Store, name: str, files: int, value: str) -> None:
    for file in range(files):
        text = "".join(f"export const k{file}_{line} = {value}{line};\n" for line in LINES)
        (store.repo / f"{name}{file}.js").write_text(text)
    store.git("add", "--all")
    store.git("commit", "-m", "Change the code")


def notes_on_code(files: int) -> list[Claim]:
    places = (f"f{file}.js:{line}" for file in range(files) for line in LINES)
    return [{"subject": at, "predicate": "note", "object": "x", "files": [at]} for at in places]


def stale_claims(world: World, size: int) -> Costs:
    store, files = new_store(world), size // 10
    write_code(store, "f", files, "")
    store.lore("write", "--batch", stdin=as_lines(notes_on_code(files)))
    store.lore("status")
    write_code(store, "f", files, "1 + ")
    costs = {"status, stale": cost(store, "status")}
    if f'"stale":{size}' not in store.lore("status", "--json").replace(" ", ""):
        sys.exit("not every claim is stale")
    (store.repo / "f0.js").write_text("edited\n")
    costs["status, one edit"] = cost(store, "status")
    write_code(store, "moved", files, "")
    return costs | {"status, moved": cost(store, "status")}


def one_key(world: World, size: int) -> Costs:
    store = new_store(world)
    costs = {"one key, batch": cost(store, "write", "--batch", claims=values("port", size))}
    costs["one key, first read"] = cost(store, "search", "zebra")
    numbers = iter(range(1000))
    writes = {
        "same": lambda: store.lore("write", "app", "port", f"w{next(numbers)}"),
        "new": lambda: store.lore("write", f"app{next(numbers)}", "port", "w"),
    }
    medians = interleaved_medians(writes, 11)
    compare(f"write after {size} values", medians["same"], "a new key", medians["new"], "<= 3")
    return costs


def many_key(world: World, size: int) -> Costs:
    store, claims = new_store(world), values("depends_on", size)
    costs = {
        "many, batch": cost(store, "write", "--batch", claims=claims),
        "many, first read": cost(store, "search", "zebra"),
        "many, batch again": cost(store, "write", "--batch", claims=claims),
        "many, export": cost(store, "export"),
    }
    other = new_store(world)
    (other.repo / ".lore.md").write_bytes((store.repo / ".lore.md").read_bytes())
    return costs | {"many, import": cost(other, "import")}


def agents(world: World, size: int) -> Costs:
    store = new_store(world)
    for number in range(size):
        store.lore("write", f"s{number}", "note", "value", agent=f"agent-{number}")
    reads = ["list --all-agents", "search --all-agents value", "digest", "review --json", "status"]
    return {
        f"agents, {command.split()[0]}": min(
            (cost(store, *command.split()) for _ in range(3)), key=lambda it: it.seconds
        )
        for command in [*reads, "revert --session agent-1 --dry-run"]
    }


def accepting(world: World, size: int) -> Costs:
    store = new_store(world)
    write_code(store, "f", size // 10, "")
    store.lore("write", "--batch", stdin=as_lines(notes_on_code(size // 10)))
    write_code(store, "f", size // 10, "1 + ")
    costs = {"verify --accept": cost(store, "verify", "--accept")}
    if json.loads(store.lore("status", "--json"))["stale"]:
        sys.exit("some notes are still stale")
    return costs


def judging(world: World, size: int) -> Costs:
    store, corpus = new_store(world), Corpus()
    notes: list[Claim] = [
        {"subject": f"n{number}", "predicate": "note", "object": corpus.note()}
        for number in range(size)
    ]
    store.lore("write", "--batch", stdin=as_lines(notes))
    store.lore("search", "zebra")
    return {"a judge's job": cost(store, "judge", "--print")}


def forgetting(world: World, size: int) -> Costs:
    home = Path(tempfile.mkdtemp(dir=world.root))
    world = world.with_variables(XDG_DATA_HOME=str(home))
    Transcripts().write_sessions(home / "logs", size, turns=5, longest_read=20)
    world.run(home, "git-lore", "sessions", "index", "logs", "--source", "claude-code")
    forget = ["sessions", "forget", "--older-than", "2026-12-01"]
    costs = {"sessions forget": world.measure(home, "git-lore", *forget)}
    listing = world.run(home, "git-lore", "sessions", "list", "--all-projects", "--json")
    if json.loads(listing)["sessions"]:
        sys.exit("some sessions are still there")
    return costs


def gone_symbol(world: World, size: int) -> Costs:
    store = new_store(world)
    for number in range(size):
        file = store.repo / f"d{number // 100}/m{number}.py"
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"def func_{number}(): pass\n")
    # Git hashes a file again at every look for as long as it is no older than the index.
    time.sleep(1.1)
    store.git("add", "--all")
    store.git("commit", "-qm", "Add the code")
    store.lore("write", "Named", "gotcha", "Call `func_7` first.")
    store.git("rm", "d0/m7.py")
    store.git("commit", "-qm", "Delete the symbol")
    actions = {
        "search": partial(store.lore, "search", "Named"),
        "git": partial(store.git, "status"),
    }
    medians = interleaved_medians(actions, 5)
    compare(f"gone symbol, {size} files", medians["search"], "git status", medians["git"], "<= 2")
    return {}


def storm(world: World, size: int) -> Costs:
    first = new_store(world)
    world.run(first.folder, "git", "init", "--bare", str(first.remote))
    first.git("remote", "add", "origin", str(first.remote))
    first.git("push", "origin", "main")
    first.lore("sync")
    clones = [Store(world, first.folder / str(number)) for number in range(size)]
    for number, clone in enumerate(clones):
        world.run(world.root, "git", "clone", str(first.remote), str(clone.repo))
        clone.lore("init", "--no-hooks")
        clone.lore("write", f"s{number}", "note", "value")

    def sync_at_once() -> None:
        start = partial(subprocess.Popen, env=world.environment, stdout=subprocess.DEVNULL)
        running = [start(["git-lore", "sync"], cwd=clone.repo) for clone in clones]
        if {process.wait() for process in running} != {0}:
            sys.exit("a sync failed")

    seconds = timed(sync_at_once)
    one_sync = statistics.median(timed(partial(clone.lore, "sync")) for clone in clones)
    if len({clone.git("rev-parse", "refs/lore/main") for clone in clones}) != 1:
        sys.exit("the clones differ")
    merges = int(clones[0].git("rev-list", "--merges", "--count", "refs/lore/main"))
    baseline = f"one pull {shown(one_sync)}"
    report(f"merges a clone, of {size}", shown(seconds), baseline, merges / size, "<= 2")
    return {}


SHAPES: dict[str, tuple[Callable[[World, int], Costs], int, int]] = {
    "stale": (stale_claims, 1_000, 10_000),
    "limit": (one_key, 20, 200),
    "one": (one_key, 500, 5_000),
    "many": (many_key, 2_000, 20_000),
    "agents": (agents, 100, 1_000),
    "accept": (accepting, 300, 3_000),
    "judge": (judging, 1_000, 10_000),
    "forget": (forgetting, 300, 3_000),
    "gone": (gone_symbol, 10_000, 100_000),
    "storm": (storm, 6, 64),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SHAPES, default=list(SHAPES))
    with sealed_world() as world:
        for shape, usual, large in (SHAPES[name] for name in parser.parse_args().only):
            before, after = shape(world, usual), shape(world, large)
            for name, own in after.items():
                compare(name, own.seconds, f"at {usual}", before[name].seconds, LINEAR)
                growth = own.mebibytes / before[name].mebibytes
                report("  its memory", f"{own.mebibytes:.0f} MiB", "", growth, LINEAR)


if __name__ == "__main__":
    main()
