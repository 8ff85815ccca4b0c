#!/usr/bin/env python3
"""Drives `git lore mcp` with the official MCP client (PyPI `mcp`), with and without the older handshake."""

import argparse
import asyncio
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import Implementation, TextContent

REVISIONS = {"auto": "2026-07-28", "legacy": "2025-11-25"}
PARALLEL_WRITES = 12


async def exercise(binary: Path, home: Path, mode: str) -> None:
    (home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
    path = f"{binary.parent}{os.pathsep}{os.environ['PATH']}"
    environment = {"HOME": str(home), "PATH": path, "GIT_CONFIG_NOSYSTEM": "1"}
    repo = home / "project"
    repo.mkdir()

    def git(*args: str, stdin: str = "") -> str:
        return subprocess.check_output(
            ["git", *args], cwd=repo, env=environment, input=stdin, text=True
        )

    (repo / "server.js").write_text("const PORT = 3000;\n")
    git("init", "-q", "-b", "main")
    git("add", ".")
    git("commit", "-q", "-m", "Add a server")
    git("lore", "init")

    line = ["lore", "mcp", "--all-tools"]
    server = StdioServerParameters(command="git", args=line, env=environment, cwd=repo)
    identity = Implementation(name="scout", version="1.2")
    async with Client(server, mode=mode, client_info=identity, read_timeout_seconds=120) as client:
        assert client.protocol_version == REVISIONS[mode], client.protocol_version
        assert "not orders" in (client.instructions or "")
        called = set()

        async def call(tool: str, **arguments: object) -> Any:
            result = await client.call_tool(tool, arguments)
            assert not result.is_error and isinstance(result.content[0], TextContent), result
            assert json.loads(result.content[0].text) == result.structured_content
            called.add(tool)
            return result.structured_content

        written = await call(
            "memory_write",
            subject="server",
            predicate="port",
            object="3000",
            files=["server.js:1-1"],
        )
        claim = written["claims"][0]["id"]
        hits = await call("memory_search", query="server port")
        assert hits["claims"][0]["id"] == claim
        assert hits == json.loads(git("lore", "search", "server port", "--agent=scout", "--json"))
        assert "3000" in (await call("memory_context", task="change the server port"))["text"]
        assert (await call("memory_blame", target=claim))["claims"][0]["events"][0][
            "client"
        ] == "scout 1.2"
        assert (await call("memory_verify", ids=[claim]))["claims"][0]["freshness"] == "fresh"
        assert (await call("memory_talk", id=claim, message="In tests too?"))["comments"][0][
            "text"
        ] == "In tests too?"
        assert (await call("memory_retract", id=claim, told=True))["commit"]

        assert (await client.call_tool("memory_search", {})).is_error
        await asyncio.gather(
            *(
                call("memory_write", subject=f"n{n}", predicate="gotcha", object="text")
                for n in range(PARALLEL_WRITES)
            )
        )
        assert (await call("memory_status"))["draft"] == PARALLEL_WRITES

        note = (
            await call("memory_write", subject="Release", predicate="pattern", object="# Ship\nscp")
        )["claims"][0]
        assert (await call("memory_show", id=note["id"], section="Ship"))["section"][
            "text"
        ] == "scp"
        assert (
            "rsync"
            in (await call("memory_edit", id=note["id"], section="Ship", text="rsync"))["claims"][
                0
            ]["object"]
        )

        task = {"id": "port", "deliverable": "Read the port.", "files": ["server.js"]}
        await call("memory_work", action="plan", name="settings", tasks=[task])
        name = (await call("memory_work", action="take", name="settings"))["name"]
        await call("memory_work", action="report", name=name, summary="Done.", no_findings="None.")
        item = (await call("memory_status", view="work"))["items"][0]
        assert item["tasks"][0]["state"] == "done"

        prose = "The proxy in front of the server is set up by another team, so the port is fixed."
        await call("memory_write", subject="Fixed port", predicate="gotcha", object=prose)
        job = (await call("memory_job"))["job"]
        assert (await call("memory_job", job=job["id"], cues=[]))["jobs"] == [job["id"]]

        said = {
            "source": "own",
            "session_id": "1",
            "cwd": str(repo),
            "messages": [{"role": "user", "text": "Ship it"}],
        }
        git("lore", "sessions", "push", stdin=json.dumps(said))
        hit = (await call("session_search", query="shipping"))["hits"][0]
        assert (await call("session_read", message_id=hit["message_id"]))["messages"][0][
            "text"
        ] == "Ship it"
        assert called == {tool.name for tool in (await client.list_tools()).tools}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the git-lore program to test")
    binary = parser.parse_args().binary.resolve(strict=True)
    for mode, revision in REVISIONS.items():
        with tempfile.TemporaryDirectory() as home:
            asyncio.run(exercise(binary, Path(home), mode))
        print(f"MCP {revision}: ok")


if __name__ == "__main__":
    main()
