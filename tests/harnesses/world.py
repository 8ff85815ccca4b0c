"""A throw-away home and project, with one harness and its model."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from harnesses import Harness, write
from mock_model import Full, Model, Turn
from wires import Step

PATIENCE = 120
T = TypeVar("T")

# It keeps each payload. Its shell is one that the session link looks through.
WRAPPER = """#!/bin/bash
[[ $1 == hook ]] || exec {program} "$@"
payload=$(cat)
[[ $payload == *lore_probe* ]] || printf '%s\\n' "$payload" >>{log}
exec {program} "$@" <<<"$payload"
"""


def seal() -> None:
    """A harness calls home when it can, so none starts where there is a way out."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise SystemExit("loopback must be the only interface; run .ci/harnesses")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


class World:
    def __init__(self, harness: Harness, top: Path, program: Path, modules: Path) -> None:
        self.harness = harness
        self.top = top
        self.home = top / "home"
        self.project = top / "project"
        self.payloads = top / "payloads.jsonl"
        self.model = Model()
        self.turns: list[Turn] = []
        # The stderr of the last command, and figures to print with the result.
        self.complaints = ""
        self.remarks: list[str] = []
        for folder in self.home, self.project, top / "bin", top / "tmp":
            folder.mkdir(parents=True)

        self.program = top / "bin/git-lore"
        write(self.program, WRAPPER.format(program=program, log=self.payloads))
        self.program.chmod(0o755)
        (top / "bin" / harness.command).symlink_to(min(modules.glob(harness.program)))
        for tool in "node", "git", "rg":
            (top / "bin" / tool).symlink_to(shutil.which(tool) or f"{tool} is not installed")
        path = f"{top}/bin:/usr/bin:/bin"
        # Codex starts login shells.
        write(self.home / ".profile", f"export PATH={path}\n")
        write(self.home / ".gitconfig", "[user]\nname = Ann\nemail = ann@example.com\n")
        self.environment = {
            "HOME": str(self.home),
            "PATH": path,
            "TMPDIR": str(top / "tmp"),
            # Shared, since Copilot CLI takes seconds to unpack itself there.
            "XDG_CACHE_HOME": str(top.parent / f"cache-{harness.command}"),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "DO_NOT_TRACK": "1",
            "METADATA_SERVER_DETECTION": "none",
            "AWS_EC2_METADATA_DISABLED": "true",
            **harness.configure(self.home, self.project, self.model.url),
        }

    def run(self, *words: str, folder: str = "", check: bool = True) -> str:
        """What it prints. A file takes that, since a process left behind would hold a pipe open."""
        directory = self.project / folder
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            child = subprocess.Popen(
                words,
                cwd=directory,
                env={**self.environment, "PWD": str(directory)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                start_new_session=True,
            )
            try:
                child.wait(PATIENCE)
            except subprocess.TimeoutExpired:
                os.killpg(child.pid, signal.SIGKILL)
            output.seek(0)
            errors.seek(0)
            text, self.complaints = output.read(), errors.read()
        assert child.wait() == 0 or not check, f"{words} failed:\n{text}{self.complaints}"
        return text

    def lore(self, *words: str) -> str:
        return self.run("git", "lore", *words)

    def json(self, *words: str) -> Any:
        return json.loads(self.lore(*words, "--json"))

    def commit(self) -> None:
        self.run("git", "add", "-A")
        self.run("git", "commit", "-qm", "Work", "--allow-empty")

    def first_session(self) -> str:
        """The id that the harness gave its hook at the start."""
        return str(json.loads(self.payloads.read_text().splitlines()[0])["session_id"])

    def script(self, turn: Turn) -> Turn:
        self.model.turn = turn
        self.turns.append(turn)
        return turn

    def ask(
        self,
        prompt: str,
        steps: Sequence[Step | Full] = (),
        subagent: Sequence[Step] = (),
        resume: bool = False,
        folder: str = "",
        options: Sequence[str] = (),
        meanwhile: Callable[[], object] | None = None,
    ) -> Turn:
        """Runs the harness on one prompt, to which the model answers with these steps."""
        turn = self.script(Turn(prompt, steps, subagent, meanwhile=meanwhile))
        words = [self.harness.command, *self.harness.arguments(prompt, resume), *options]
        turn.output = self.run(*words, folder=folder) + self.complaints
        assert len(turn.requests) >= max(len(steps), 1), f"it stopped early:\n{turn.output}"
        return turn


def eventually(look: Callable[[], T]) -> T:
    """For what the hook leaves to the background."""
    deadline = time.monotonic() + 20
    while not (found := look()) and time.monotonic() < deadline:
        time.sleep(0.2)
    return found
