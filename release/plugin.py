#!/usr/bin/env python3
"""Writes the Claude Code plugin from what `git lore setup --global` does in an empty home."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from build import PACKAGE, TOP

PLUGIN = TOP / "contrib/claude-code"


def files_of(program: Path) -> dict[Path, str]:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        environment = {"HOME": scratch, "PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}
        setup = [str(program), "setup", "--global", "--json", "claude-code"]
        subprocess.run(setup, cwd=home, env=environment, stdout=subprocess.DEVNULL, check=True)
        manifest = {name: PACKAGE[name] for name in ("name", "version", "description", "license")}
        manifest["author"] = {"name": "The git lore project"}
        settings = json.loads((home / ".claude/settings.json").read_text())
        parts = {
            ".claude-plugin/plugin.json": manifest,
            ".mcp.json": json.loads((home / ".claude.json").read_text()),
            "hooks/hooks.json": {"hooks": settings["hooks"]},
        }
        files = {PLUGIN / name: json.dumps(part, indent=2) + "\n" for name, part in parts.items()}
        for skill in (home / ".claude/skills").glob("*/SKILL.md"):
            files[PLUGIN / skill.relative_to(home / ".claude")] = skill.read_text()
        return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="a build of git-lore")
    parser.add_argument("--check", action="store_true", help="only fail if the plugin is outdated")
    args = parser.parse_args()
    files = files_of(args.program.resolve())
    if args.check:
        if files != {path: path.read_text() for path in PLUGIN.rglob("*") if path.is_file()}:
            sys.exit(f"the plugin is outdated; run release/plugin.py {args.program}")
        return
    shutil.rmtree(PLUGIN, ignore_errors=True)
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


if __name__ == "__main__":
    main()
