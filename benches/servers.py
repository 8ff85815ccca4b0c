"""Speaking to an MCP server over its pipes, and installing the one to compare with."""

import json
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

PEER = "@modelcontextprotocol/server-memory"
PEER_VERSION = "2026.8.31"
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "bench", "version": "1"},
}


def install_peer(directory: Path) -> Path:
    """Returns its script. npm keeps the user's environment, which may say where the registry is."""
    options = [
        "--prefix",
        str(directory),
        "--silent",
        "--ignore-scripts",
        "--no-audit",
        "--no-fund",
    ]
    subprocess.run(["npm", "install", *options, f"{PEER}@{PEER_VERSION}"], check=True)
    return directory / "node_modules" / PEER / "dist/index.js"


@dataclass
class Server:
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    last_id: int = 0

    def send(self, message: Mapping[str, object]) -> None:
        self.requests.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.requests.flush()

    def request(self, method: str, params: Mapping[str, object], expected: str) -> None:
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        reply = self.replies.readline()
        if expected.encode() not in reply or b'"isError":true' in reply:
            sys.exit(f"{method} did not answer with {expected}: {reply[:500]!r}")

    def call(self, tool: str, arguments: Mapping[str, object], expected: str) -> None:
        self.request("tools/call", {"name": tool, "arguments": arguments}, expected)

    def mebibytes(self, field: str) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) / 1024

    def peak_mebibytes(self) -> float:
        return self.mebibytes("VmHWM")


@contextmanager
def connected(directory: Path, environment: Mapping[str, str], *command: str) -> Iterator[Server]:
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, cwd=directory, env=environment, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
    ) as process:
        assert process.stdin and process.stdout
        server = Server(process.pid, process.stdin, process.stdout)
        server.request("initialize", HELLO, "serverInfo")
        server.send({"method": "notifications/initialized"})
        yield server
