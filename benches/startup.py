#!/usr/bin/env python3
"""Times how soon `git lore mcp` and the session-start hook answer, against npm's reference memory server."""

import argparse
import itertools
import json
import random
import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from pathlib import Path

from common import World, positive, sealed_world

PEER = "@modelcontextprotocol/server-memory"
PEER_VERSION = "2026.8.31"
CATEGORIES = ["gotcha", "decision", "pattern", "architecture", "preference"]
INITIALIZE = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}},
}


def notes(count: int) -> str:
    """JSON Lines of notes of about 600 characters, whose words follow Zipf's law."""
    chance = random.Random(1)
    vocabulary = ["server", "cache", "retry"]
    vocabulary += ["".join(chance.choices("abcdefghilmnoprstu", k=chance.randint(3, 9))) for _ in range(20_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))

    def words(length: int) -> str:
        return " ".join(chance.choices(vocabulary, cum_weights=weights, k=length))

    return "\n".join(
        json.dumps({"subject": f"{words(6)} {n}", "predicate": chance.choice(CATEGORIES), "object": words(85)})
        for n in range(count)
    )


def install_peer(directory: Path) -> Path:
    """Returns its script. npm keeps the user's environment, which may say where the registry is."""
    options = ["--prefix", str(directory), "--silent", "--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run(["npm", "install", *options, f"{PEER}@{PEER_VERSION}"], check=True)
    return directory / "node_modules" / PEER / "dist/index.js"


def seconds_until_ready(world: World, repo: Path, *command: str) -> float:
    """From starting a server to reading its answer to `initialize`. Its exit is not timed."""
    pipe = subprocess.PIPE
    started = time.perf_counter()
    with subprocess.Popen(
        command, cwd=repo, env=world.environment, stdin=pipe, stdout=pipe, stderr=pipe, text=True
    ) as server:
        assert server.stdin and server.stdout
        print(json.dumps(INITIALIZE), file=server.stdin, flush=True)
        answer = server.stdout.readline()
        seconds = time.perf_counter() - started
        _, complaints = server.communicate()
    if "serverInfo" not in answer:
        sys.exit(f"`{' '.join(command)}` did not answer initialize:\n{answer}{complaints}")
    return seconds


def seconds_until_briefed(world: World, repo: Path) -> float:
    """From starting the hook for a new Claude Code session to its exit."""
    session = str(uuid.uuid4())
    payload = {
        "session_id": session,
        "transcript_path": str(world.root / f".claude/projects/repo/{session}.jsonl"),
        "cwd": str(repo),
        "hook_event_name": "SessionStart",
        "source": "startup",
    }
    started = time.perf_counter()
    answer = world.run(repo, "git", "lore", "hook", stdin=json.dumps(payload))
    seconds = time.perf_counter() - started
    # The hook exits 0 even when it fails, so only its text shows that it did the work.
    briefing = json.loads(answer)["hookSpecificOutput"]["additionalContext"]
    if len(briefing) < 2000 or "gotcha" not in briefing:
        sys.exit(f"the hook gave no full briefing:\n{briefing}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claims", type=positive, default=100_000, help="notes, 20 or more (default: %(default)s)")
    parser.add_argument("--runs", type=positive, default=21, help="timed runs of each (default: %(default)s)")
    args = parser.parse_args()

    with sealed_world() as world:
        peer = install_peer(world.root / "peer")
        repo = world.root / "repo"
        world.run(world.root, "git", "init", str(repo))
        (repo / "server.js").write_text("listen(3000);\n")
        world.run(repo, "git", "add", ".")
        world.run(repo, "git", "commit", "-m", "Start")
        world.run(repo, "git", "lore", "init")
        world.run(repo, "git", "lore", "write", "--batch", stdin=notes(args.claims))
        # A branch and a changed file named with the commonest words give the briefing the most to rank.
        world.run(repo, "git", "switch", "-c", "retry-cache")
        (repo / "server.js").write_text("listen(4000);\n")
        world.run(repo, "git", "lore", "search", "cache")

        timers: dict[str, Callable[[], float]] = {
            "server-memory": lambda: seconds_until_ready(world, repo, "node", str(peer)),
            "git lore mcp": lambda: seconds_until_ready(world, repo, "git", "lore", "mcp"),
            "git lore hook": lambda: seconds_until_briefed(world, repo),
        }
        first = {name: timer() for name, timer in timers.items()}
        samples: dict[str, list[float]] = {name: [] for name in timers}
        for turn in range(args.runs):
            for name in reversed(timers) if turn % 2 else timers:
                samples[name].append(timers[name]())

    medians = {name: statistics.median(times) for name, times in samples.items()}
    print(f"{args.claims} indexed notes, median of {args.runs} interleaved runs; {PEER} {PEER_VERSION}, empty")
    for name, seconds in medians.items():
        ratio = medians["server-memory"] / seconds
        print(f"{name:<16}{seconds * 1000:8.1f} ms{ratio:8.1f} times sooner   (first run {first[name] * 1000:.1f} ms)")


if __name__ == "__main__":
    main()
