"""Gathers the licence notices of what is linked into the program."""

import html
import json
import re
import subprocess
from pathlib import Path
from typing import Any

TOP = Path(__file__).resolve().parent.parent
NOTICE_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
RULE = "\n\n" + "=" * 80 + "\n"
OPENING = """\
git lore is linked with the software that is listed here. The source of each crate is in Rust's
package registry, under the name and version given. A crate that ships no text of its own is under
the standard text of the licence that it names, which stands further down for other crates."""
C_LIBRARY = """\
The GNU C Library, which is linked statically, with the runtime of GCC

To link the program with another version of it, build git lore from its source with cargo."""
# Where Debian and Ubuntu keep them.
C_LIBRARY_FILES = ["/usr/share/doc/libc6/copyright", "/usr/share/common-licenses/LGPL-2.1"]

Package = dict[str, Any]


def output(*command: str) -> str:
    return subprocess.check_output(command, cwd=TOP, encoding="utf-8")


def linked_packages(target: str) -> list[Package]:
    edges = ["--edges=normal,no-proc-macro", "--prefix=none", f"--target={target}"]
    _, *lines = output("cargo", "tree", "--locked", *edges).splitlines()
    linked = {tuple(line.split()[:2]) for line in lines}
    metadata = output(
        "cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={target}"
    )
    packages = json.loads(metadata)["packages"]
    return [one for one in packages if (one["name"], f"v{one['version']}") in linked]


def texts_of(package: Package) -> list[str]:
    """With those of the code that it bundles."""
    files = sorted(Path(package["manifest_path"]).parent.rglob("*"))
    own = [file for file in files if NOTICE_FILE.match(file.name) and file.is_file()]
    return [file.read_text(encoding="utf-8", errors="replace").strip() for file in own]


def standard_library() -> str:
    sysroot = Path(output("rustc", "--print", "sysroot").strip())
    page = (sysroot / "share/doc/rust/COPYRIGHT-library.html").read_text(encoding="utf-8")
    lines = html.unescape(re.sub(r"<[^>]+>", "", page)).splitlines()
    return "\n".join(line.strip() for line in lines if line.strip())


def notices(target: str) -> str:
    """A text that several crates share stands once."""
    listing = [OPENING, ""]
    holders: dict[str, list[str]] = {}
    for package in linked_packages(target):
        name = f"{package['name']} {package['version']}"
        authors = ", ".join(package["authors"]) or f"the authors of {package['name']}"
        listing.append(f"{name} ({package['license']}), by {authors}")
        for text in texts_of(package):
            holders.setdefault(text, []).append(name)
    sections = ["\n".join(listing)]
    sections += [f"For {', '.join(names)}:\n\n{text}" for text, names in holders.items()]
    sections.append(standard_library())
    if "linux" in target:
        texts = [Path(file).read_text(encoding="utf-8") for file in C_LIBRARY_FILES]
        sections.append("\n\n".join([C_LIBRARY, *texts]))
    return RULE.join(sections) + "\n"
