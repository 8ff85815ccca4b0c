#!/usr/bin/env python3
"""Times each page of `git lore ui` against the command that shows the same."""

import argparse
import json
import subprocess
from functools import partial
from urllib.parse import quote, urlsplit
from urllib.request import ProxyHandler, build_opener

from common import interleaved_medians, positive, sealed_world
from corpus import COMMON_WORDS, Corpus
from scale import compare
from stores import build

COMMITS = 50


def get(address: str, path: str) -> None:
    parts = urlsplit(address)
    url = f"http://{parts.netloc}{path}{'&' if '?' in path else '?'}{parts.query}"
    with build_opener(ProxyHandler({})).open(url) as response:
        response.read()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=positive, default=100_000, metavar="CLAIMS")
    parser.add_argument("--runs", type=positive, default=9)
    args = parser.parse_args()
    with sealed_world() as world:
        store = build(world, world.root / "store", Corpus(), args.size, min(COMMITS, args.size))
        note = json.loads(store.lore("search", "--json", COMMON_WORDS))["claims"][0]["id"]
        pages = [
            ("Health", "/", ["status"]),
            ("Search", f"/browse?q={quote(COMMON_WORDS)}", ["search", "--limit=40", COMMON_WORDS]),
            ("Note", f"/note?id={note}", ["blame", note]),
            ("History", "/history", ["log", "--all-agents", "-n", "40"]),
            ("Review", "/review", ["review", "--json"]),
            ("Browse", "/browse", ["list"]),
            ("Insight", "/insight", ["stats"]),
            ("Weeks and folders", "/trends", ["status"]),
        ]
        with subprocess.Popen(
            ["git-lore", "ui", "--no-open"],
            cwd=store.repo,
            env=world.environment,
            stdout=subprocess.PIPE,
            text=True,
        ) as server:
            try:
                address = next(iter(server.stdout or [])).strip()
                for name, path, command in pages:
                    medians = interleaved_medians(
                        {"page": partial(get, address, path), "cli": partial(store.lore, *command)},
                        args.runs,
                    )
                    compare(name, medians["page"], command[0], medians["cli"], "<= 2")
            finally:
                server.kill()


if __name__ == "__main__":
    main()
