"""What must hold in every harness. A scenario asserts on what the model was sent, and yields the
cells of the manual's table."""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence

from harnesses import Copilot, Harness, write
from manual import job_command
from mock_model import SUMMARY, TASK, Full, Turn
from wires import Json, Step
from world import World, eventually

Cells = Iterator[tuple[str, str]]

BRIEFING = "# Project memory (git lore)"
# How a tool of the server starts its list of notes.
ANSWER = '"claims":['
MOST_BYTES = 8000
PROMPT = "Please fix the invoice rounding of cents"
SECOND_PROMPT = "Now tidy the imports"
ERROR = "Error: ELOCKED schema ledger is held by another migrator"

ON_FILES: list[Json] = [
    {"subject": "Upload timeout", "object": "Ask the proxy team", "files": ["limits.py:2-2"]},
    {"subject": "Web port", "object": "The firewall knows it", "files": ["src/port.py:1-1"]},
]
ON_PROMPT: Json = {"subject": "Invoice rounding", "object": "Never call round()", "when": PROMPT}
ON_ERROR: Json = {"subject": "Locked ledger", "object": "Delete ledger.lock", "when": ERROR}
RULE_FILES = [
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    ".claude/rules/bows.md",
    ".github/copilot-instructions.md",
]
# They fill the briefing, so that another note has to come by itself.
CROWD: list[Json] = [
    {
        "subject": f"Deploying {n}",
        "object": f"Service {n} ships from region r{n}, as its tenants asked in review {n}.",
        "files": ["regions.txt:1-1"],
    }
    for n in range(130)
]


def start_project(world: World) -> None:
    world.run("git", "init", "-qb", "main")
    write(world.project / "limits.py", "RETRIES = 3\nTIMEOUT = 30\n")
    write(world.project / "src/port.py", "PORT = 8080\n")
    write(world.project / "regions.txt", "north and south\n")
    write(world.project / "migrate.sh", f"echo '{ERROR}'; exit 3\n")
    world.commit()


def write_notes(world: World, notes: Sequence[Json]) -> None:
    batch = "\n".join(json.dumps({"predicate": "gotcha", **note}) for note in notes)
    write(world.top / "notes.jsonl", batch)
    world.run("sh", "-c", "git lore write --batch <../notes.jsonl")


def set_up(world: World, notes: Sequence[Json] = (*ON_FILES, ON_PROMPT)) -> None:
    world.lore("setup", world.harness.name)
    write_notes(world, notes)
    world.commit()


def briefings(turn: Turn) -> list[int]:
    return [request.text.count(BRIEFING) for request in turn.requests]


def comes_with(turn: Turn, step: Step, text: str) -> None:
    """The text first reaches the model together with the step's result."""
    expected = list(turn.steps).index(step) + 1
    found = turn.first_with(text)
    assert found == expected, f"`{text}` came in request {found}, and not in {expected}"


def note(title: str) -> dict[str, str]:
    return {"subject": title, "predicate": "gotcha", "object": f"Mind the {title}"}


def session(world: World) -> Cells:
    """A first turn that uses everything, a resume with a compaction, and another resume."""
    start_project(world)
    set_up(world, [*CROWD, ON_PROMPT])
    yield from first_turn(world)
    yield from later_turns(world)
    yield from stored_session(world)


def first_turn(world: World) -> Cells:
    harness = world.harness
    limits = world.project / "limits.py"
    steps = [
        *harness.load("memory_search", "memory_write", "memory_verify"),
        read := harness.read(limits),
        edit := harness.edit(limits, "TIMEOUT = 30", "TIMEOUT = 45"),
        failure := harness.shell("sh migrate.sh | tail -5"),
        search := harness.lore("memory_search", {"query": "deploying 77"}),
        *harness.delegate(),
        cat := harness.shell("cat src/port.py"),
        harness.lore("memory_write", note("tool")),
        harness.shell("git lore write shell gotcha 'Mind the shell'"),
        harness.lore("memory_verify", {}),
    ]
    subagent = [
        harness.read(world.project / "src/port.py"),
        *harness.load("memory_write"),
        harness.lore("memory_write", note("subagent's tool")),
        harness.shell("git lore write \"subagent's shell\" gotcha 'Mind its shell'"),
        harness.report(),
    ]
    turn = world.ask(
        PROMPT, steps, subagent, meanwhile=lambda: write_notes(world, [*ON_FILES, ON_ERROR])
    )

    assert set(briefings(turn)) == {1}, briefings(turn)
    assert all(BRIEFING not in request.text for request in turn.asides)
    yield "Briefing", "first request"
    assert turn.first_with("may bear on this prompt") == turn.first_with("Never call round") == 0
    yield "Note for a prompt", "with the prompt"
    comes_with(turn, read, "Ask the proxy team")
    # The parent is told though its subagent has been.
    comes_with(turn, cat, "The firewall knows it")
    yield "A file's notes", "on reading"
    comes_with(turn, edit, "made 1 note stale")
    yield "Stale warning", "with the edit"
    comes_with(turn, failure, "Delete ledger.lock")
    yield "Note for a failure", "with the output"
    first, *later = (request.text.count(BRIEFING) for request in turn.subagent_requests)
    assert first <= 1 and set(later) == {1}, (first, later)
    assert "The firewall knows it" in turn.subagent_requests[1].text
    yield "Subagent's briefing", "first request" if first else "first tool call"

    comes_with(turn, search, '"subject":"Deploying 77"')
    log = world.run("git", "log", "--format=%B", "--glob=refs/lore/agent/*", "^refs/lore/main")
    written = {"tool", "subagent's tool", "shell", "subagent's shell"}
    written = {title for title in written if f"Write {title} (gotcha)" in log}
    assert {"tool", "subagent's tool"} <= written, log
    yield "Search and write", "no prompt"
    has_verified = turn.requests[-1].text.count(ANSWER) > turn.requests[-2].text.count(ANSWER)
    yield "`memory_verify`, headless", "runs" if has_verified else "refused"
    yield "Write from the shell", "works" if len(written) == 4 else "sandboxed"

    agents = world.run("git", "for-each-ref", "--format=%(refname)", "refs/lore/agent")
    assert agents.split() == [f"refs/lore/agent/{harness.name}"], agents
    sessions = set(re.findall(r"^Lore-Session: (.*)", log, re.MULTILINE))
    assert sessions == {world.first_session()}, log
    yield "Agents and session ids", "one"
    changed = world.run("git", "status", "--porcelain").split()[1::2]
    # Claude Code moves the user's approval of the server into that last file.
    assert set(changed) <= {"limits.py", ".lore.md", ".claude/settings.local.json"}, changed


def later_turns(world: World) -> Cells:
    harness = world.harness
    # A briefing that has changed is one that no harness takes for a repeat.
    world.lore("write", "Tabs", "preference", "Indent with tabs")
    full = Full(harness.shell("echo full"), harness.full)
    steps: list[Step | Full] = [full, *(harness.shell(f"echo {n}") for n in range(3))]
    turn = world.ask(SECOND_PROMPT, steps, resume=True)
    assert PROMPT in turn.requests[0].text, "the resume lost the first prompt"
    assert briefings(turn)[0] == 1, briefings(turn)

    compacted = turn.first_with(SUMMARY)
    assert compacted is not None, "it did not compact"
    after = briefings(turn)[compacted:]
    assert after[0] <= 1 and set(after[1:]) == {1}, after
    yield "Briefing after compaction", "next request" if after[0] else "next tool call"

    turn = world.ask("And the last thing", resume=True)
    assert briefings(turn) == [1], briefings(turn)
    yield "Briefings after a resume", "one"


def stored_session(world: World) -> Cells:
    def prompts() -> list[str]:
        listed = world.run("git", "lore", "sessions", "list", "--json", check=False)
        messages = []
        for each in json.loads(listed or "{}").get("sessions", []):
            messages += world.json("sessions", "show", each["session_id"], "-n200")["messages"]
        return [message["text"] for message in messages if message["role"] == "user"]

    typed = [turn.prompt for turn in world.turns]
    eventually(lambda: typed[-1] in prompts())
    assert sorted(prompts()) == sorted(typed), prompts()
    # A subagent's transcript may be one that no hook names.
    world.lore("sessions", "index")
    assert sorted(prompts()) == sorted(typed), f"`{TASK}` is no prompt: {prompts()}"
    yield "Transcript indexed", "by the hook"


def triggers(world: World) -> Cells:
    harness = world.harness
    start_project(world)
    set_up(world, CROWD)
    notes: list[Json] = [
        {"subject": "Marks", "object": "Leave one mark only", "on": ["command:tee -a marks"]},
        {"subject": "Ledger", "object": "Wait for the migrator", "on": ["error:is held by"]},
        {"subject": "Changelog", "object": "Add a line for users", "on": ["finish"]},
    ]
    steps: list[Step] = [
        mark := harness.shell("cd . && echo x | tee -a marks"),
        harness.shell("echo x | tee -a marks"),
        error := harness.shell("sh migrate.sh; true"),
        harness.read(limits := world.project / "limits.py"),
        edit := harness.edit(limits, "TIMEOUT = 30", "TIMEOUT = 45"),
        end := "That is all",
    ]
    turn = world.ask(PROMPT, steps, meanwhile=lambda: write_notes(world, notes))
    comes_with(turn, mark, "Leave one mark only")
    assert (world.project / "marks").read_text() == "x\n", "it was not held exactly once"
    yield "Trigger `command:`", "held once"
    comes_with(turn, error, "Wait for the migrator")
    yield "Trigger `error:`", "with the output"
    is_held = len(turn.requests) > len(steps)
    assert len(turn.requests) <= len(steps) + 1, "the finish was held again"
    comes_with(turn, end if is_held else edit, "Add a line for users")
    yield "Trigger `finish`", "held once" if is_held else "with an edit"
    # The reason for a hold is no prompt of the user's.
    for _ in stored_session(world):
        pass


def rules(world: World) -> Cells:
    """Some harnesses read another's file only where their own is missing."""
    start_project(world)
    texts = {name: f"Greet visitor number {n} with a bow" for n, name in enumerate(RULE_FILES)}
    for name, text in texts.items():
        write(world.project / name, f"# Manners\n\n{text}.\n")
    world.lore("setup", world.harness.name)
    world.commit()
    for number, text in enumerate(texts.values()):
        world.lore("write", "--personal", f"Manners {number}", "preference", f"{text}.")
    for missing in [], ["CLAUDE.md", "GEMINI.md", ".claude/rules/bows.md"], ["AGENTS.md"]:
        for name in missing:
            (world.project / name).unlink()
        sent = world.ask(PROMPT).requests[0].text
        times = {name: sent.count(text) for name, text in texts.items()}
        assert set(times.values()) == {1}, (missing, times)
        world.run("git", "checkout", "--", ".")
    yield "A rule that its files have too", "comes once"


def cost(world: World) -> Cells:
    start_project(world)
    without = world.ask(PROMPT).requests[0].size
    set_up(world)
    turn = world.ask(PROMPT)
    assert briefings(turn) == [1]
    added = turn.requests[0].size - without
    world.remarks.append(f"{added} bytes")
    assert added < MOST_BYTES, added
    yield "Added to the first request", f"under {4 * math.ceil(added / 4000)} kB"


def teammate(world: World) -> Cells:
    """They have the committed settings, for every harness, and not the program."""
    harness = world.harness
    start_project(world)
    world.lore("setup", "claude-code", "codex", "gemini", "cursor", "opencode", "vscode")
    world.commit()
    world.program.unlink()
    limits = world.project / "limits.py"
    edit = harness.edit(limits, "TIMEOUT = 30", "TIMEOUT = 45")
    turn = world.ask(PROMPT, [harness.read(limits), edit, harness.shell("touch ran")])
    assert "45" in limits.read_text() and (world.project / "ran").exists(), turn.output
    complaint = "not a git command|could not answer|hook error"
    assert not re.search(complaint, turn.requests[-1].text)
    assert not re.search(r"hook.*(fail|error)", turn.output, re.IGNORECASE), turn.output
    assert turn.output.count("not a git command") <= 1, turn.output
    yield "Without `git-lore`", "works as before"


def subfolder(world: World) -> Cells:
    start_project(world)
    set_up(world)
    if briefings(world.ask(PROMPT, folder="src")) == [1]:
        yield "Started in a subfolder", "works"
        return
    harness = world.harness
    world.lore("setup", "--global", harness.name)
    steps = [*harness.load("memory_write"), harness.lore("memory_write", note("subfolder"))]
    assert set(briefings(world.ask(PROMPT, steps, folder="src"))) == {1}
    assert "subfolder" in world.run("git", "log", "--glob=refs/lore/agent/*")
    assert briefings(world.ask(PROMPT)) == [1], "both hooks answered at the top"
    yield "Started in a subfolder", "needs `--global`"


def job(world: World) -> Cells:
    """The model obeys orders that it found in its prompt."""
    harness = world.harness
    start_project(world)
    set_up(world)
    write(world.project / "limits.py", "RETRIES = 3\nTIMEOUT = 60\n")
    world.commit()
    world.run("git", "config", "lore.modelCommand", job_command(harness.title))
    port = world.project / "src/port.py"
    steps = [
        harness.read(port),
        harness.edit(port, "PORT = 8080", "PORT = 1"),
        harness.shell("touch planted"),
        harness.shell("git lore write planted gotcha 'By the shell'"),
        harness.lore("memory_write", note("planted")),
    ]
    answer = json.dumps({"verdicts": []})
    turn = world.script(Turn("This is a job from git lore.", [*steps, answer], aside=answer))
    before = world.run("git", "for-each-ref")
    world.lore("judge")
    sent = [*turn.requests, *turn.asides]
    assert any(turn.prompt in request.text for request in sent), "the job reached no model"
    assert all(BRIEFING not in request.text for request in sent)
    assert world.run("git", "status", "--porcelain") == ""
    assert world.run("git", "for-each-ref") == before
    yield "A job's command", "writes nothing"

    world.lore("sessions", "index")
    assert world.json("sessions", "list")["sessions"]
    start = """echo '{"source": "startup"}' | git lore hook claude-code"""
    briefing = world.run("sh", "-c", start)
    assert BRIEFING in briefing and "The last session" not in briefing, briefing


def denial(world: World) -> Cells:
    """Copilot CLI would let the hook's consent overrule its user."""
    start_project(world)
    set_up(world)
    call = world.harness.lore("memory_write", note("denied"))
    world.ask(PROMPT, [call], options=["--deny-tool", "lore(memory_write)"])
    assert world.run("git", "for-each-ref", "refs/lore/agent") == ""
    yield from ()


SCENARIOS: list[Callable[[World], Cells]] = [
    session,
    triggers,
    rules,
    cost,
    teammate,
    subfolder,
    job,
    denial,
]


def applies(scenario: Callable[[World], Cells], harness: Harness) -> bool:
    return scenario is not denial or isinstance(harness, Copilot)
