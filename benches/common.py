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
from functools import partial
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
GIT_CONFIG = """\
[user]
name = Dev
email = dev@example.com
[init]
defaultBranch = main
"""
METER = """\
import os, sys, time
files = [
    (os.POSIX_SPAWN_OPEN, 0, sys.argv[1], os.O_RDONLY, 0),
    (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
]
started = time.perf_counter()
child = os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ, file_actions=files)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - started, usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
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
        [
            "cargo",
            "build",
            "--release",
            "--locked",
            "--message-format=json-render-diagnostics",
            *target,
        ],
        cwd=CHECKOUT,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    programs = (json.loads(line).get("executable") for line in build.stdout.splitlines())
    return Path(next(program for program in programs if program))


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float


@dataclass(frozen=True)
class World:
    """A scratch directory, and an environment with none of the user's settings."""

    root: Path
    environment: Mapping[str, str]

    def with_variables(self, **variables: str) -> "World":
        return World(self.root, {**self.environment, **variables})

    def run(self, directory: Path, *command: str, stdin: str = "") -> str:
        """Returns what the command printed. A failure ends the benchmark."""
        result = subprocess.run(
            command,
            cwd=directory,
            env=self.environment,
            input=stdin,
            capture_output=True,
            text=True,
            check=False,
        )
        if result.returncode != 0:
            sys.exit(f"`{' '.join(command)}` exited with {result.returncode}:\n{result.stderr}")
        return result.stdout

    def measure(self, directory: Path, *command: str, stdin: Path = Path(os.devnull)) -> Cost:
        """Time and peak resident memory.

        A fresh interpreter starts the command, which inherits its parent's peak.
        """
        seconds, kibibytes = self.run(
            directory, sys.executable, "-SIc", METER, str(stdin), *command
        ).split()
        return Cost(float(seconds), int(kibibytes) / 1024)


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


def timed(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def interleaved_timers(timers: Mapping[str, Callable[[], float]], runs: int) -> dict[str, float]:
    """The median of each timer, after a warm-up.

    They take turns, so a busy spell slows all alike.
    """
    for timer in timers.values():
        timer()
    samples: dict[str, list[float]] = {name: [] for name in timers}
    for turn in range(runs):
        for name in reversed(samples) if turn % 2 else samples:
            samples[name].append(timers[name]())
    return {name: statistics.median(times) for name, times in samples.items()}


def interleaved_medians(actions: Mapping[str, Callable[[], object]], runs: int) -> dict[str, float]:
    return interleaved_timers(
        {name: partial(timed, action) for name, action in actions.items()}, runs
    )
