"""Runs `git lore` inside real harnesses, against a scripted model. `.ci/harnesses` starts this."""

import argparse
import json
import os
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import manual
from harnesses import HARNESSES, Harness, write
from recording import record
from scenarios import SCENARIOS, Cells, applies, session
from world import World, seal


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="a build of git-lore")
    parser.add_argument("modules", type=Path, help="the node_modules with the harnesses")
    parser.add_argument("--harness", nargs="+", choices=[each.command for each in HARNESSES])
    parser.add_argument("--scenario", nargs="+", choices=[each.__name__ for each in SCENARIOS])
    parser.add_argument("--newest", action="store_true", help="allow other versions")
    parser.add_argument("--record", action="store_true", help="rewrite fixtures/harnesses")
    parser.add_argument("--keep", type=Path, help="a new folder for the homes and the requests")
    return parser.parse_args()


def play(
    args: argparse.Namespace, top: Path, harness: Harness, scenario: Callable[[World], Cells]
) -> dict[str, str] | None:
    """`None` if the scenario failed."""
    name = f"{harness.command}-{scenario.__name__}"
    world = World(harness, top / name, args.program.resolve(), args.modules.resolve())
    started = time.monotonic()
    try:
        cells = dict(scenario(world))
    except (AssertionError, LookupError):
        print(f"FAILED {name}\n{traceback.format_exc(limit=-2)}", flush=True)
        return None
    finally:
        for number, turn in enumerate(world.turns):
            write(world.top / f"turn-{number}.json", turn.as_json())
    if args.record and scenario is session:
        record(world)
    print(f"ok {name}", f"{time.monotonic() - started:.0f} s", *world.remarks, sep=", ", flush=True)
    return cells


def main() -> None:
    args = arguments()
    seal()
    harnesses = [each for each in HARNESSES if each.command in (args.harness or [each.command])]
    scenarios = [each for each in SCENARIOS if each.__name__ in (args.scenario or [each.__name__])]
    pairs = [(harness, scenario) for scenario in scenarios for harness in harnesses]
    pairs = [(harness, scenario) for harness, scenario in pairs if applies(scenario, harness)]
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool,
    ):
        top = (args.keep or Path(scratch)).resolve()
        results = list(pool.map(lambda pair: play(args, top, *pair), pairs))

    columns = {}
    for harness in harnesses:
        package = json.loads((args.modules / harness.package / "package.json").read_text())
        columns[harness.title] = {"Version": package["version"]}
    for (harness, _), cells in zip(pairs, results):
        columns[harness.title] |= cells or {}
    observed = manual.table(columns)
    print(f"\n{observed}")
    if None in results:
        sys.exit(f"{results.count(None)} of {len(results)} failed")
    is_whole = not args.harness and not args.scenario
    if is_whole and not manual.has(observed, any_version=args.newest):
        sys.exit("docs/reference/harnesses.md does not have this table")


if __name__ == "__main__":
    main()
