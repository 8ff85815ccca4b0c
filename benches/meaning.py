"""Times search with the model against the bare model: `meaning.py MODEL_FOLDER`.

Embedding 100,000 notes takes over an hour, so the large store gets random vectors. They cost a
search as much as real ones do.
"""

import argparse
import json
import os
import random
import struct
import subprocess
import sys
import zlib
from functools import partial
from pathlib import Path

from common import World, interleaved_medians, positive, release_build, sealed_world
from corpus import Corpus
from servers import connected
from stores import Notes, Store, as_lines, start_repository

QUERY = "why does reading a file fail with an encoding error on windows"
DIMENSIONS = 384


def build(world: World, size: int) -> Store:
    store, notes = Store(world, world.root / str(size)), Notes(Corpus())
    start_repository(world, store.repo, notes)
    store.lore("write", "--batch", stdin=as_lines(notes.take(size)))
    store.lore("search", QUERY)
    return store


def add_random_vectors(store: Store) -> None:
    """In the layout of `src/search/index/vectors.rs`."""
    chance = random.Random(1)
    small_values = bytes((byte % 64 - 32) % 256 for byte in range(256))
    with (store.repo / ".git/lore/cache/vectors-1").open("wb") as file:
        for claim in json.loads(store.lore("list", "--json"))["claims"]:
            record = struct.pack("<Q", int(claim["id"][:16], 16))
            record += chance.randbytes(DIMENSIONS // 8)
            record += chance.randbytes(DIMENSIONS).translate(small_values)
            file.write(record + struct.pack("<I", zlib.crc32(record)))


def require_vectors(store: Store) -> None:
    status = json.loads(store.lore("embeddings", "status", "--json"))
    hits = json.loads(store.lore("search", "--json", QUERY))["claims"]
    if status["embedded"] != status["notes"] or "meaning" not in hits[0]["score_parts"]:
        sys.exit(f"the search did not use the model: {status}")


def compare(title: str, medians: dict[str, float]) -> None:
    ours, bare = medians["ours"], medians["bare"]
    print(
        f"{title}: {ours * 1000:.1f} ms, {ours / bare:.2f} times {bare * 1000:.1f} ms", flush=True
    )


def through_server(store: Store, bare: list[str], runs: int) -> dict[str, float]:
    pipe = subprocess.PIPE
    with (
        connected(store.repo, store.world.environment, "git-lore", "mcp") as server,
        subprocess.Popen(bare, stdin=pipe, stdout=pipe, text=True, bufsize=1) as model,
    ):

        def embed() -> None:
            assert model.stdin and model.stdout
            model.stdin.write(QUERY + "\n")
            float(model.stdout.readline())

        search = partial(server.call, "memory_search", {"query": QUERY}, "meaning")
        return interleaved_medians({"ours": search, "bare": embed}, runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="has model_quantized.onnx and tokenizer.json")
    parser.add_argument("--claims", type=positive, default=100_000, help="of the large store")
    parser.add_argument("--runs", type=positive, default=40)
    options = parser.parse_args()
    model = str(options.model.resolve())
    bare = [os.environ.get("BARE_MODEL") or str(release_build("--example", "bare_model")), model]
    with sealed_world() as world:
        small, large = build(world, 1000), build(world, options.claims)
        add_random_vectors(large)
        small.lore("embeddings", "install", "--from", model)
        for store in (small, large):
            require_vectors(store)
        whole = {
            "ours": partial(small.lore, "search", QUERY),
            "bare": partial(world.run, world.root, *bare, stdin=QUERY),
        }
        compare("A whole process, 1,000 notes", interleaved_medians(whole, options.runs))
        served = through_server(large, bare, options.runs)
        compare(f"A running server, {options.claims:,} notes", served)
        cost = world.measure(large.repo, "git-lore", "search", QUERY)
        print(f"A whole process there: {cost.seconds * 1000:.0f} ms, {cost.mebibytes:.0f} MiB")


if __name__ == "__main__":
    main()
