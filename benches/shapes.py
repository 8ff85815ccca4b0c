#!/usr/bin/env python3
"""Times the shapes of work that could grow by the square, at a usual size and at ten times that."""

import argparse
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from common import Cost, World, interleaved_medians, sealed_world, timed
from scale import compare, report, shown
from stores import Claim, Store, as_lines

# Ten times the job may cost this much, which leaves room for noise and for a logarithm.
LINEAR = "<= 15"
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


def stale_claims(world: World, size: int) -> Costs:
    store, files, lines = new_store(world), range(size // 10), range(1, 11)

    def commit_code(name: str, value: str) -> None:
        for file in files:
            text = "".join(f"export const k{file}_{line} = {value}{line};\n" for line in lines)
            (store.repo / f"{name}{file}.js").write_text(text)
        store.git("add", "--all")
        store.git("commit", "-m", "Change the code")

    def note(file: int, line: int) -> Claim:
        place = f"f{file}.js:{line}"
        return {"subject": place, "predicate": "note", "object": "x", "files": [place]}

    commit_code("f", "")
    store.lore("write", "--batch", stdin=as_lines(note(f, n) for f in files for n in lines))
    store.lore("status")
    commit_code("f", "1 + ")
    costs = {"status, stale": cost(store, "status")}
    if f'"stale":{size}' not in store.lore("status", "--json").replace(" ", ""):
        sys.exit("not every claim is stale")
    (store.repo / "f0.js").write_text("edited\n")
    costs["status, one edit"] = cost(store, "status")
    commit_code("moved", "")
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
