#!/usr/bin/env python3
"""Times stores of 1,000 to 100,000 claims against SQLite FTS5, npm's server-memory and git."""

import argparse
import json
import shutil
import sqlite3
import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from common import Cost, interleaved_medians, interleaved_timers, positive, sealed_world, timed
from corpus import COMMON_WORDS, Corpus
from servers import connected, install_peer
from stores import Notes, Store, add_random_vectors, as_lines, build, start_repository

MOST_COMMITS = 10_000
SERVER_CALLS = 10_000
QUESTION = "why does reading a file fail with an encoding error on windows"
PLAIN_PUSH = "(git push alone)"
FETCH_MEMORY = "remote.origin.fetch=+refs/lore/main:refs/lore-remote/origin/main"


def report(what: str, ours: str, baseline: str, figure: float, bound: str) -> None:
    """`bound` is like `>= 5` or `<= 2`."""
    sign, limit = bound.split()
    is_met = figure >= float(limit) if sign == ">=" else figure <= float(limit)
    print(
        f"{what:<26}{ours:>12}  {baseline:<32}{figure:8.2f}  {bound:<7} "
        f"{'met' if is_met else 'MISSED'}",
        flush=True,
    )


def shown(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


def compare(what: str, ours: float, baseline: str, theirs: float, bound: str) -> None:
    """A lower bound is on our speed, and an upper one on our time, as a multiple of theirs."""
    report(
        what,
        shown(ours),
        f"{baseline} {shown(theirs)}",
        theirs / ours if ">" in bound else ours / theirs,
        bound,
    )


def report_peak(what: str, cost: Cost, limit: int) -> None:
    report(f"{what}, peak MiB", "", "", cost.mebibytes, f"<= {limit}")


def search(store: Store) -> None:
    if len(json.loads(store.lore("search", "--json", COMMON_WORDS))["claims"]) != 10:
        sys.exit("the search did not fill its page")


def against_fts5(store: Store, runs: int) -> None:
    path = store.world.root / "fts5.db"
    with closing(sqlite3.connect(path)) as database, store.claims.open() as lines:
        with database:
            database.execute("CREATE VIRTUAL TABLE claims USING fts5(subject, predicate, object)")
            database.executemany(
                "INSERT INTO claims VALUES (:subject, :predicate, :object)", map(json.loads, lines)
            )
        sql = "SELECT rowid FROM claims WHERE claims MATCH ? ORDER BY rank LIMIT 10"
        query = [" OR ".join(COMMON_WORDS.split())]
        actions = {
            "ours": lambda: search(store),
            "fts5": lambda: database.execute(sql, query).fetchall(),
        }
        medians = interleaved_medians(actions, runs)
    path.unlink()
    compare("search", medians["ours"], "FTS5 query", medians["fts5"], ">= 5")
    report_peak("search", store.world.measure(store.repo, "git-lore", "search", COMMON_WORDS), 64)


def against_server_memory(store: Store, notes: Notes, runs: int) -> None:
    world, graph = store.world, store.world.root / "graph.jsonl"
    peer = ("node", str(install_peer(world.root / "peer")))
    environment = {**world.environment, "MEMORY_FILE_PATH": str(graph)}

    def entity(claim: dict[str, object]) -> dict[str, object]:
        return {
            "name": claim["subject"],
            "entityType": claim["predicate"],
            "observations": [claim["object"]],
        }

    def until_ready(*command: str) -> float:
        started = time.perf_counter()
        with connected(store.repo, environment, *command):
            return time.perf_counter() - started

    def brief() -> None:
        payload = {
            "session_id": str(uuid.uuid4()),
            "cwd": str(store.repo),
            "hook_event_name": "SessionStart",
        }
        # The hook exits 0 even when it fails, so only its text shows that it did the work.
        if "# Project memory" not in store.git(
            "lore", "hook", "claude-code", stdin=json.dumps(payload)
        ):
            sys.exit("the hook gave no briefing")

    with store.claims.open() as lines:
        graph.write_text(as_lines({"type": "entity", **entity(json.loads(line))} for line in lines))
    starts = {
        "peer": partial(until_ready, *peer),
        "mcp": partial(until_ready, "git", "lore", "mcp"),
    }
    ready = interleaved_timers({**starts, "hook": partial(timed, brief)}, runs)
    compare("MCP server ready", ready["mcp"], "server-memory ready", ready["peer"], ">= 10")
    compare("session-start hook", ready["hook"], "server-memory ready", ready["peer"], ">= 10")

    with (
        connected(store.repo, environment, "git-lore", "mcp") as ours,
        connected(store.repo, environment, *peer) as theirs,
    ):
        # It matches substrings and returns every match, so a title's end is the cheapest query that
        # it can get.
        last_title = str(json.loads(store.claims.read_text().splitlines()[-1])["subject"])
        actions: dict[str, Callable[[], object]] = {
            "search": lambda: ours.call("memory_search", {"query": COMMON_WORDS}, "score"),
            "their search": lambda: theirs.call(
                "search_nodes", {"query": last_title}, "observations"
            ),
            "write": lambda: ours.call("memory_write", notes.one(), "commit"),
            "their write": lambda: theirs.call(
                "create_entities", {"entities": [entity(notes.one())]}, "observations"
            ),
        }
        medians = interleaved_medians(actions, runs)
        compare("MCP search", medians["search"], "server-memory", medians["their search"], ">= 50")
        compare("MCP write", medians["write"], "server-memory", medians["their write"], ">= 20")
        report(
            "MCP server, peak MiB",
            "",
            f"server-memory {theirs.peak_mebibytes():.0f}",
            ours.peak_mebibytes(),
            "<= 64",
        )
    store.lore("promote", "bench")


def with_model(store: Store, notes: Notes, runs: int, model: Path) -> None:
    """Embedding so many notes would take long, so they get random vectors, which cost the same."""
    add_random_vectors(store)
    store.lore("embeddings", "install", "--from", str(model))
    if "meaning" not in store.lore("search", "--json", QUESTION):
        sys.exit("the search did not use the model")
    cost = store.world.measure(store.repo, "git-lore", "search", QUESTION)
    report_peak("search with the model", cost, 160)
    long_lived_server(store, notes, runs, limit=160)
    store.lore("embeddings", "remove")


def long_lived_server(store: Store, notes: Notes, runs: int, limit: int = 64) -> None:
    """Every tenth call is a write."""
    with connected(store.repo, store.world.environment, "git-lore", "mcp") as server:

        def by_server() -> float:
            return timed(partial(server.call, "memory_write", notes.one(), "commit"))

        def by_command() -> float:
            line = as_lines(notes.take(1))
            return timed(lambda: store.lore("write", "--batch", stdin=line, agent="command"))

        medians = interleaved_timers({"mcp": by_server, "cli": by_command}, 5 * runs)
        compare("MCP write", medians["mcp"], "write as a command", medians["cli"], "<= 1")
        for call in range(SERVER_CALLS):
            if call % 10 == 0:
                by_server()
            else:
                query = notes.corpus.chance.choice(notes.corpus.prose)[:40] + " the value"
                server.call("memory_search", {"query": query.replace('"', "")}, "content")
        own = f"without mapped files {server.mebibytes('RssAnon'):.0f}"
        report(
            f"server, {SERVER_CALLS} calls, MiB", "", own, server.peak_mebibytes(), f"<= {limit}"
        )
    for agent in ("bench", "command"):
        store.lore("promote", agent)


def everyday_timers(store: Store, notes: Notes) -> dict[str, Callable[[], float]]:
    with store.claims.open() as lines:
        oldest = json.loads(next(lines))["subject"]

    def write(count: int, agent: str = "") -> str:
        reply = store.lore(
            "write", "--batch", "--json", stdin=as_lines(notes.take(count)), agent=agent
        )
        return str(json.loads(reply)["commit"])

    def one_write() -> float:
        line = as_lines(notes.take(1))
        return timed(lambda: store.lore("write", "--batch", stdin=line))

    def promote() -> float:
        write(10, agent="promoted")
        return timed(lambda: store.lore("promote", "promoted"))

    def sync() -> float:
        store.lore("sync")
        write(10)
        return timed(lambda: store.lore("sync"))

    def plain_push() -> float:
        write(10)
        return timed(lambda: store.git("push", "origin", "refs/lore/main"))

    return {
        "write": one_write,
        "search": lambda: timed(lambda: search(store)),
        "blame": lambda: timed(lambda: store.lore("blame", oldest)),
        "revert": lambda: timed(partial(store.lore, "revert", write(1))),
        "promote": promote,
        "sync": sync,
        PLAIN_PUSH: plain_push,
    }


def growth(stores: dict[int, Store], notes: Notes, runs: int) -> None:
    timers = {size: everyday_timers(store, notes) for size, store in stores.items()}
    smallest, *larger = stores
    for name in timers[smallest]:
        medians = interleaved_timers({str(size): timers[size][name] for size in stores}, runs)
        for size in larger:
            compare(
                f"{name} at {size}",
                medians[str(size)],
                f"at {smallest}",
                medians[str(smallest)],
                "<= 2",
            )


def sync_against_push(store: Store, notes: Notes, runs: int) -> None:
    timers = everyday_timers(store, notes)
    medians = interleaved_timers({name: timers[name] for name in ("sync", PLAIN_PUSH)}, runs)
    compare("sync of 10", medians["sync"], "git push", medians[PLAIN_PUSH], "<= 1.2")


def single_writes(store: Store, notes: Notes, runs: int) -> None:
    sent, costs, line = [], [], store.world.root / "line.jsonl"
    for _ in range(runs):
        line.write_text(as_lines(notes.take(1)))
        costs.append(store.world.measure(store.repo, "git-lore", "write", "--batch", stdin=line))
        # As `git push` packs it.
        command = [
            "git",
            "pack-objects",
            "--revs",
            "--thin",
            "--delta-base-offset",
            "--stdout",
            "--quiet",
        ]
        revisions = b"refs/lore/main\n^refs/lore/main~\n"
        sent.append(
            len(
                subprocess.check_output(
                    command, cwd=store.repo, env=store.world.environment, input=revisions
                )
            )
        )
    report_peak("write", max(costs, key=lambda cost: cost.mebibytes), 64)
    report("bytes sent for a write", "", "", statistics.median(sent), "<= 2048")
    counts = dict(line.split(": ") for line in store.git("count-objects", "-v").splitlines())
    report("loose objects", "", "git's limit", int(counts["count"]), "<= 6700")
    report("packs", "", "git's limit", int(counts["packs"]), "<= 50")


def bulk_write(store: Store, notes: Notes) -> None:
    world = store.world
    fresh = Store(world, world.root / "bulk")
    start_repository(world, fresh.repo, notes)
    ours = world.measure(fresh.repo, "git-lore", "write", "--batch", stdin=store.claims)
    stream = fresh.folder / "stream"
    with stream.open("wb") as file:
        subprocess.run(
            ["git", "fast-export", "refs/lore/main"],
            cwd=fresh.repo,
            env=world.environment,
            stdout=file,
            check=True,
        )
    world.run(fresh.folder, "git", "init", "--bare", "imported.git")
    theirs = world.measure(
        fresh.folder / "imported.git", "git", "fast-import", "--quiet", stdin=stream
    )
    compare("write --batch", ours.seconds, "git fast-import", theirs.seconds, "<= 1")
    report_peak("write --batch", ours, 512)
    shutil.rmtree(fresh.folder)


def first_search(store: Store, runs: int) -> None:
    world, clone, listing = store.world, store.world.root / "clone", store.world.root / "objects"
    reads, searches = [], []
    for _ in range(runs):
        shutil.rmtree(clone, ignore_errors=True)
        world.run(
            world.root,
            "git",
            "clone",
            "--no-local",
            "--config",
            FETCH_MEMORY,
            str(store.remote),
            str(clone),
        )
        listing.write_text(
            world.run(
                clone, "git", "ls-tree", "-rt", "--object-only", "refs/lore-remote/origin/main"
            )
        )
        reads.append(
            world.measure(clone, "git", "cat-file", "--batch", "--buffer", stdin=listing).seconds
        )
        searches.append(world.measure(clone, "git-lore", "search", COMMON_WORDS))
    seconds = statistics.median(cost.seconds for cost in searches)
    compare(
        "first search in a clone", seconds, "git cat-file --batch", statistics.median(reads), "<= 3"
    )
    report_peak("first search", max(searches, key=lambda cost: cost.mebibytes), 512)
    if not json.loads(world.run(clone, "git-lore", "search", "--json", COMMON_WORDS))["claims"]:
        sys.exit("the clone has no memory")
    shutil.rmtree(clone)


def git_status(store: Store, notes: Notes, runs: int) -> None:
    world, plain = store.world, store.world.root / "plain"
    start_repository(world, plain, notes)
    actions = {str(repo): partial(world.run, repo, "git", "status") for repo in (store.repo, plain)}
    medians = interleaved_medians(actions, 5 * runs)
    compare("git status", medians[str(store.repo)], "without memory", medians[str(plain)], "<= 1.1")


def main() -> None:
    parts = ["search", "mcp", "server", "growth", "sync", "writes", "bulk", "clone", "status"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--sizes", type=positive, nargs="+", default=[1_000, 10_000, 100_000], metavar="CLAIMS"
    )
    parser.add_argument(
        "--runs", type=positive, default=21, help="timed runs of each (default: %(default)s)"
    )
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="the parts to run")
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="build the stores here, and use them again"
    )
    parser.add_argument("--model", type=Path, help="a folder for `embeddings install --from`")
    args = parser.parse_args()

    corpus = Corpus()
    with sealed_world() as world:
        folder = (args.keep or world.root).resolve()
        sizes = sorted(args.sizes)
        stores = {
            n: build(world, folder / str(n), corpus, n, min(n // 10, MOST_COMMITS)) for n in sizes
        }
        largest, notes = stores[sizes[-1]], Notes(corpus, first=time.time_ns() // 1000)
        corpus.chance.seed()
        print(f"{sizes[-1]} claims; medians of {args.runs} interleaved runs")
        actions: list[Callable[[], None]] = [
            lambda: against_fts5(largest, args.runs),
            lambda: against_server_memory(largest, notes, args.runs),
            lambda: long_lived_server(largest, notes, args.runs),
            lambda: growth(stores, notes, args.runs),
            lambda: sync_against_push(largest, notes, args.runs),
            lambda: single_writes(largest, notes, 4 * args.runs),
            lambda: bulk_write(largest, notes),
            lambda: first_search(largest, min(args.runs, 3)),
            lambda: git_status(largest, notes, args.runs),
        ]
        for part, action in zip(parts, actions, strict=True):
            if part in args.only:
                action()
        if args.model:
            with_model(largest, notes, args.runs, args.model.resolve())


if __name__ == "__main__":
    main()
