"""What the benchmarks share: the binary, a sealed environment, and fair timing."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
GIT_CONFIG = """\
[user]
name = Dev
email = dev@example.com
[init]
defaultBranch = main
"""


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def find_binary() -> Path:
    """$GIT_LORE if it is set, and otherwise a release build of this checkout."""
    if named := os.environ.get("GIT_LORE"):
        found = shutil.which(named)
        if found is None:
            sys.exit(f"GIT_LORE is {named}, which is not a program")
        return Path(found).resolve()
    return release_build()


def release_build(*target: str) -> Path:
    build = subprocess.run(
        ["cargo", "build", "--release", "--locked", "--message-format=json-render-diagnostics", *target],
        cwd=CHECKOUT,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    programs = (json.loads(line).get("executable") for line in build.stdout.splitlines())
    return Path(next(program for program in programs if program))


@dataclass(frozen=True)
class World:
    """A scratch directory, and an environment with none of the user's settings."""

    root: Path
    environment: Mapping[str, str]

    def run(self, directory: Path, *command: str, stdin: str = "") -> str:
        """Returns what the command printed. A failure ends the benchmark."""
        result = subprocess.run(
            command, cwd=directory, env=self.environment, input=stdin, capture_output=True, text=True, check=False
        )
        if result.returncode != 0:
            sys.exit(f"`{' '.join(command)}` exited with {result.returncode}:\n{result.stderr}")
        return result.stdout


@contextmanager
def sealed_world() -> Iterator[World]:
    binary = find_binary()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        (root / "bin").mkdir()
        (root / "bin/git-lore").symlink_to(binary)
        (root / ".gitconfig").write_text(GIT_CONFIG)
        path = f"{root / 'bin'}{os.pathsep}{os.environ['PATH']}"
        yield World(root, {"HOME": scratch, "PATH": path, "GIT_CONFIG_NOSYSTEM": "1"})


def interleaved_medians(actions: Mapping[str, Callable[[], object]], runs: int) -> dict[str, float]:
    """Median seconds for each action, after a warm-up. They take turns, so a busy spell slows all alike."""
    for action in actions.values():
        action()
    samples: dict[str, list[float]] = {name: [] for name in actions}
    for turn in range(runs):
        for name in reversed(samples) if turn % 2 else samples:
            start = time.perf_counter()
            actions[name]()
            samples[name].append(time.perf_counter() - start)
    return {name: statistics.median(times) for name, times in samples.items()}
