"""Measures how often the right note is found: `recall.py NOTES.lore.md PROMPTS.tsv [more pairs]`.

A line of prompts has the right notes, a tab and the prompt. Notes are named by the start of their
id or by their title, with commas between them, and `-` means that no note helps. Cues come from
NAME.cues.tsv, if that is beside NAME.prompts.tsv or NAME.KIND.prompts.tsv. Each of its lines has a
note, a tab and that note's cue.
"""

import argparse
import json
import shutil
import sys
import uuid
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from common import World, sealed_world

HALVES = {"tuning": {0}, "held-out": {1}, "both": {0, 1}}


@dataclass(frozen=True)
class Prompt:
    text: str
    right: frozenset[str]


def rows(path: Path) -> list[tuple[str, str]]:
    lines = (line.partition("\t") for line in path.read_text("utf-8-sig").splitlines())
    return [(label.strip(), text) for label, _, text in lines if label.strip()]


class Memory:
    def __init__(self, world: World, notes: Path, prompts: Path, half: set[int]) -> None:
        self.world, self.repo = world, world.root / uuid.uuid4().hex
        self.cues = prompts.with_name(prompts.name.split(".")[0] + ".cues.tsv")
        world.run(world.root, "git", "init", str(self.repo))
        shutil.copyfile(notes, self.repo / ".lore.md")
        self.lore("import")
        self.claims = json.loads(self.lore("list", "--json"))["claims"]
        self.prompts: list[Prompt] = []
        # Every second prompt of each kind is in a half.
        seen: Counter[bool] = Counter()
        for label, text in rows(prompts):
            if seen[label == "-"] % 2 in half:
                self.prompts.append(Prompt(text, frozenset(self.ids(label))))
            seen[label == "-"] += 1

    def lore(self, *args: str, stdin: str = "") -> str:
        return self.world.run(self.repo, "git-lore", *args, stdin=stdin)

    def ids(self, label: str) -> list[str]:
        names = [label, *label.split(",")]
        found = [
            claim["id"][:10]
            for claim in self.claims
            if claim["subject"] in names or claim["id"].startswith(tuple(filter(None, names)))
        ]
        if not found and label != "-":
            sys.exit(f"no note is named {label}")
        return found

    def add_cues(self) -> None:
        for label, cue in rows(self.cues) if self.cues.exists() else []:
            self.lore("edit", self.ids(label)[0], "--when", cue)

    def judge(self, prompt: Prompt, counts: Counter[str]) -> None:
        found = json.loads(self.lore("search", "--json", "-n3", "--", prompt.text))
        is_right = [hit["id"][:10] in prompt.right for hit in found["claims"]]
        is_answered = bool(is_right) and not found.get("weak")
        event = {"hook_event_name": "UserPromptSubmit", "session_id": uuid.uuid4().hex}
        payload = json.dumps({**event, "prompt": prompt.text})
        answer = json.loads(self.lore("hook", "claude-code", stdin=payload))
        lines = answer.get("hookSpecificOutput", {}).get("additionalContext", "").splitlines()
        given = [line[3:13] for line in lines if line.startswith("- [")]
        if any("git lore could not answer" in line for line in lines):
            sys.exit(f"the hook failed: {lines}")
        counts.update(given=len(given), given_right=len(prompt.right.intersection(given)))
        if prompt.right:
            counts.update(helped=1, first=any(is_right[:1]), top=any(is_right))
            counts.update(hook=not prompt.right.isdisjoint(given), answered=is_answered)
        else:
            counts.update(unhelped=1, silent=not given, unanswered=not is_answered)


def report(title: str, memories: list[Memory]) -> None:
    counts: Counter[str] = Counter()
    for memory in memories:
        for prompt in memory.prompts:
            memory.judge(prompt, counts)
    print(f"{title}: {counts['helped']} prompts with a right note, {counts['unhelped']} without")
    for words, part, whole in [
        ("a right note is first", "first", "helped"),
        ("a right note is in the top 3", "top", "helped"),
        ("search is not called weak when a note helps", "answered", "helped"),
        ("search is empty or called weak when none helps", "unanswered", "unhelped"),
        ("the hook gives a right note", "hook", "helped"),
        ("the hook is silent when none helps", "silent", "unhelped"),
        ("notes from the hook that are right", "given_right", "given"),
    ]:
        print(f"  {counts[part] / max(counts[whole], 1):5.0%}  {words}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="notes, prompts, notes, prompts, ...")
    parser.add_argument("--half", choices=HALVES, default="held-out")
    parser.add_argument("--model", type=Path, help="a folder for `embeddings install --from`")
    options = parser.parse_args()
    if len(options.files) % 2:
        parser.error("each file of notes needs a file of prompts")
    with sealed_world() as world:
        pairs = zip(options.files[::2], options.files[1::2], strict=True)
        memories = [Memory(world, *pair, HALVES[options.half]) for pair in pairs]
        report("Words", memories)
        for memory in memories:
            memory.add_cues()
        report("Words and cues", memories)
        if options.model:
            for memory in memories:
                memory.lore("embeddings", "install", "--from", str(options.model.resolve()))
            report("Words, cues and the model", memories)


if __name__ == "__main__":
    main()
