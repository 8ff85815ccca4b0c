"""Keeps a run's payloads and transcripts as fixtures, without this machine or the harness's prose."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from harnesses import write
from manual import TOP
from world import World

LONGEST_TEXT = 240
# Fields that hold only a harness's own instructions and lists of tools.
PROSE = {"base_instructions", "systemPrompt", "tools", "shape", "rendered", "addedLines", "entries"}
# Of these kinds of record, which hold no conversation, the first stands for all.
REPEATED = re.compile(
    r'"type":"(api-request[\w-]*|token_\w+|hook\.\w+|session\.usage_record|assistant\.turn_\w+)"'
)


def shortened(value: object) -> object:
    """A long text keeps both its ends, where the tags are that adapters go by."""
    if isinstance(value, str) and len(value) > LONGEST_TEXT:
        return f"{value[:70]}…{value[-50:]}"
    if isinstance(value, list):
        return [shortened(item) for item in value]
    if isinstance(value, dict):
        return {name: shortened(item) for name, item in value.items() if name not in PROSE}
    return value


def cleaned(text: str, world: World) -> str:
    for path in str(world.top), str(world.top.parent):
        text = text.replace(path, "/world").replace(path.replace("/", "-"), "-world")
        text = text.replace(path.lstrip("/"), "world")
    return text


def line(text: str, world: World) -> str:
    value = shortened(json.loads(cleaned(text, world)))
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def lines(file: Path, world: World) -> str:
    kept = []
    kinds = set()
    for text in filter(None, file.read_text().splitlines()):
        kind = REPEATED.search(text)
        if not kind or kind[1] not in kinds:
            kept.append(line(text, world) + "\n")
        if kind:
            kinds.add(kind[1])
    return "".join(kept)


def dump(database: Path, world: World) -> str:
    statements = []
    with closing(sqlite3.connect(database)) as source:
        for table in "session", "message", "part", "session_message":
            rows = source.execute(f"SELECT * FROM {table}")
            names = [column[0] for column in rows.description]
            statements.append(f"CREATE TABLE {table} ({', '.join(names)});")
            for row in rows.fetchall():
                values = [line(v, world) if n == "data" else v for n, v in zip(names, row)]
                quoted = (source.execute("SELECT quote(?)", [v]).fetchone()[0] for v in values)
                statements.append(f"INSERT INTO {table} VALUES ({', '.join(quoted)});")
    return cleaned("\n".join(statements) + "\n", world)


def record(world: World) -> None:
    folder = TOP / "fixtures/harnesses" / world.harness.source
    shutil.rmtree(folder, ignore_errors=True)
    write(folder / "payloads.jsonl", lines(world.payloads, world))
    for file in world.home.glob(world.harness.transcripts):
        name = folder / "home" / cleaned(str(file.relative_to(world.home)), world)
        if file.suffix == ".db":
            write(name.with_suffix(".sql"), dump(file, world))
        else:
            write(name, lines(file, world))
