#!/usr/bin/env python3
"""Builds what a release ships for this machine's platform: an archive, a wheel and checksums.

It needs cargo, Python 3.11 and the package `wheel`.
"""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from notices import notices

TOP = Path(__file__).resolve().parent.parent
PACKAGE = tomllib.loads((TOP / "Cargo.toml").read_text())["package"]
VERSION = PACKAGE["version"]
LICENCES = ["LICENSE-APACHE", "LICENSE-MIT"]
NOTICES = "THIRD-PARTY-NOTICES"
# A static program needs no C library, so one wheel suits every Linux.
WHEEL_PLATFORMS = {
    "x86_64-unknown-linux-gnu": ["manylinux_2_17_x86_64", "musllinux_1_1_x86_64"],
    "aarch64-unknown-linux-gnu": ["manylinux_2_17_aarch64", "musllinux_1_1_aarch64"],
    "aarch64-apple-darwin": ["macosx_11_0_arm64"],
    "x86_64-apple-darwin": ["macosx_10_12_x86_64"],
    "x86_64-pc-windows-msvc": ["win_amd64"],
}


def output(*command: str | Path) -> str:
    done = subprocess.run(command, cwd=TOP, stdout=subprocess.PIPE, encoding="utf-8", check=True)
    return done.stdout


def compile_program(target: str, profile: str) -> Path:
    # Flags for the last step alone leave the dependencies as other builds have them.
    static = ["-Ctarget-feature=+crt-static"] if "linux" in target else []
    cargo = ["cargo", "rustc", "--locked", "--bin=git-lore", f"--profile={profile}"]
    messages = output(*cargo, "--message-format=json-render-diagnostics", "--", *static)
    programs = (json.loads(line).get("executable") for line in messages.splitlines())
    return Path(next(program for program in programs if program))


def make_archive(program: Path, target: str, scratch: Path, out: Path) -> Path:
    folder = scratch / f"git-lore-{VERSION}-{target}"
    output(program, "install-help", "--to", folder)
    own = [TOP / name for name in [*LICENCES, "README.md", "CHANGELOG.md"]]
    for file in [program, scratch / NOTICES, *own]:
        shutil.copy(file, folder)
    kind = "zip" if "windows" in target else "gztar"
    return Path(shutil.make_archive(str(out / folder.name), kind, scratch, folder.name))


def make_wheel(program: Path, target: str, scratch: Path, out: Path) -> Path:
    name = f"{PACKAGE['name'].replace('-', '_')}-{VERSION}"
    platforms = WHEEL_PLATFORMS[target]
    root = scratch / name
    data, info = root / f"{name}.data", root / f"{name}.dist-info"
    shutil.copytree(TOP / "man", data / "data/share/man/man1")
    licences = [(TOP / file, info / "licenses") for file in LICENCES]
    licences.append((scratch / NOTICES, info / "licenses"))
    for file, folder in [(program, data / "scripts"), *licences]:
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, folder)
    metadata = [
        "Metadata-Version: 2.4",
        f"Name: {PACKAGE['name']}",
        f"Version: {VERSION}",
        f"Summary: {PACKAGE['description']}",
        f"License-Expression: {PACKAGE['license']}",
        *(f"License-File: {file}" for file in [*LICENCES, NOTICES]),
    ]
    wheel = ["Wheel-Version: 1.0", "Generator: git-lore", "Root-Is-Purelib: false"]
    wheel += [f"Tag: py3-none-{platform}" for platform in platforms]
    for file_name, lines in [("METADATA", metadata), ("WHEEL", wheel)]:
        (info / file_name).write_text("\n".join(lines) + "\n")
    output(sys.executable, "-m", "wheel", "pack", root, "--dest-dir", out)
    return out / f"{name}-py3-none-{'.'.join(platforms)}.whl"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=TOP / "target/dist", metavar="DIR")
    parser.add_argument("--profile", default="release", help="cargo's (default: %(default)s)")
    args = parser.parse_args()
    if (
        os.environ.get("GITHUB_REF_TYPE") == "tag"
        and os.environ["GITHUB_REF_NAME"] != f"v{VERSION}"
    ):
        sys.exit(f"Cargo.toml has version {VERSION}, so the tag must be v{VERSION}")
    target, out = output("rustc", "--print", "host-tuple").strip(), args.out.resolve()
    if target not in WHEEL_PLATFORMS:
        sys.exit(f"no release is made for {target}; use `cargo install`")
    program = compile_program(target, args.profile)
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / NOTICES).write_text(notices(target), encoding="utf-8")
        for make in (make_archive, make_wheel):
            file = make(program, target, Path(scratch), out)
            line = f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n"
            Path(f"{file}.sha256").write_text(line, newline="\n")
            print(file)


if __name__ == "__main__":
    main()
