#!/usr/bin/env python3
"""Drives `git lore ui` in Chromium: each screen's main task, the guards, hostile text and axe."""

import http.client
import http.server
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

BINARY = Path(sys.argv.pop(1)).resolve()
AXE = Path(__file__).parent.parent / "target/web-tools/node_modules/axe-core/axe.min.js"
HOSTILE = (
    '<script>window.ran=1</script><img src="/leak" onerror="window.ran=1"> ![x](/leak) '
    "[y](javascript:window.ran=1) </textarea></title><svg onload=window.ran=1>"
)
expect.set_options(timeout=20_000)
# The title of each note that an agent writes between a test's steps. It sorts first.
INTRUDER = "0 unread"


class Site(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        playwright = cls.enterClassContext(sync_playwright())
        cls.browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
        path = f"{BINARY.parent}{os.pathsep}{os.environ['PATH']}"
        self.env = {"HOME": str(self.home), "PATH": path, "GIT_CONFIG_NOSYSTEM": "1"}
        self.start_project("project")
        self.git("init", "-q", "--bare", "../remote")
        self.git("remote", "add", "origin", "../remote")
        self.git("lore", "init")
        self.address = self.serve()
        self.page = self.enterContext(self.browser.new_context(has_touch=True)).new_page()
        self.page.clock.install()
        self.intrusions = 0

    def tearDown(self):
        self.assertNotIn(INTRUDER, self.git("lore", "list", "--all"))

    def intrude(self):
        """An agent writes a note, and the page has had its look at that."""
        self.intrusions += 1
        self.write(f"{INTRUDER} {99 - self.intrusions}", "Nobody has read this.", agent="intruder")
        with self.page.expect_response("**/version*"):
            self.page.clock.fast_forward(2000)
        self.page.wait_for_timeout(250)

    def between_steps(self):
        pass

    def key(self, name):
        self.between_steps()
        self.page.keyboard.press(name)

    def card(self, title):
        return self.page.get_by_role("article", name=title, exact=True)

    def cards(self):
        return self.page.locator("article", has_not_text=INTRUDER)

    def is_told(self, text):
        expect(self.page.get_by_role("status")).to_contain_text(text)
        expect(self.page.get_by_role("status")).not_to_contain_text("git lore")

    def start_project(self, name):
        self.repo = self.home / name
        (self.repo / "src").mkdir(parents=True)
        self.set_port(3000)
        self.git("init", "-q", "-b", "main")
        self.git("add", ".")
        self.git("commit", "-qm", "Add a server")

    def set_clock(self, time):
        date = f"{int(time.timestamp())} +0000"
        self.env |= {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}

    def set_port(self, port):
        (self.repo / "src/server.js").write_text(f"const PORT = {port};\nlisten(PORT);\n")

    def git(self, *args, agent=None):
        env = self.env | ({"LORE_SESSION": agent} if agent else {})
        done = subprocess.run(
            ["git", *args], cwd=self.repo, env=env, text=True, capture_output=True, check=False
        )
        self.assertIn(done.returncode, (0, 2), done.stderr)
        return done.stdout

    def write(self, subject, text, *more, agent=None, category="gotcha"):
        written = self.git("lore", "write", subject, category, text, "--json", *more, agent=agent)
        return next(it["id"] for it in json.loads(written)["claims"] if it["object"] == text)

    def live(self, *more):
        claims = json.loads(self.git("lore", "list", "--json", *more))["claims"]
        claims = [it for it in claims if not it["subject"].startswith(INTRUDER)]
        return [f"{it['object']} {it['state']} {it['freshness']}" for it in claims]

    def waiting(self):
        items = self.json("review")["items"]
        return [it["kind"] for it in items if it["agent"] != "intruder"]

    def json(self, *args):
        return json.loads(self.git("lore", *args, "--json"))

    def serve(self, folder=".", **env):
        command = [BINARY, "ui", "--no-open"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        # A job in the background inherits an ignored SIGINT.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        self.server = subprocess.Popen(command, cwd=self.repo / folder, env=self.env | env, **pipes)
        self.enterContext(self.server)
        self.addCleanup(self.server.kill)
        return self.server.stdout.readline().strip()

    def go(self, path):
        address = urlsplit(self.address)
        joint = "&" if "?" in path else "?"
        return self.page.goto(f"http://{address.netloc}{path}{joint}{address.query}")

    def press(self, name, says=None, within=None):
        self.between_steps()
        buttons = (within or self.page).get_by_role("button", name=name, exact=True)
        of_intruder = self.page.locator("article, #agents form", has_text="intruder").locator(
            "button"
        )
        expect(buttons.first).to_be_visible()
        next(it for it in buttons.all() if not it.and_(of_intruder).count()).click()
        if says:
            self.is_told(says)

    def follow(self, name):
        self.page.get_by_role("link", name=name).first.click()

    def sees(self, text):
        expect(self.page.locator("main")).to_contain_text(text)

    def request(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection(urlsplit(self.address).netloc)
        self.addCleanup(connection.close)
        connection.request(method, path, body, headers)
        return connection.getresponse()

    def transcript(self, prompt, command):
        call = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": command}}
        common = {"sessionId": "s1", "cwd": str(self.repo), "timestamp": "2026-01-01T00:00:00Z"}
        records = [
            common | {"type": role, "uuid": role, "message": {"role": role, "content": content}}
            for role, content in [("user", prompt), ("assistant", [call])]
        ]
        folder = self.home / ".claude/projects/p"
        folder.mkdir(parents=True)
        (folder / "s1.jsonl").write_text("".join(json.dumps(it) + "\n" for it in records))
        self.git("lore", "sessions", "index")


class Actions(Site):
    def test_review_by_keyboard_many_at_once_and_undo(self):
        for name in "ABCD":
            self.write(name, f"Guess {name}.", agent="scout")
        self.go("/review")
        self.key("j")
        steps = [("a", "Approved “A”"), ("a", "Approved “B”"), ("u", "Undone"), ("u", "Undone")]
        for (key, says), waiting in zip([*steps, ("r", "Rejected “A”")], [3, 2, 3, 4, 3]):
            self.key(key)
            expect(self.cards()).to_have_count(waiting)
            self.is_told(says)
        self.key("e")
        self.key("Control+a")
        self.page.keyboard.type("Better.")
        self.key("Escape")
        self.key("a")
        self.is_told("Saved your edit of “B”")
        self.page.get_by_label("Select this page").check()
        self.press("Approve selected", "Approved 2")
        texts = ["Better.", "Guess C.", "Guess D."]
        self.assertEqual(self.live(), [f"{text} active unanchored" for text in texts])

    def test_review_shows_the_diff_and_refuses_code_that_was_not_shown(self):
        self.write("Port", "It is fixed.", "--file", "src/server.js:1")
        self.set_port(4000)
        self.go("/review")
        expect(self.page.locator("ins")).to_contain_text("4000")
        self.page.get_by_label("Reason").fill("typed")
        self.set_port(5000)
        self.press("Still true", "has changed since this was shown")
        self.page.reload()
        self.press("Still true", "Renewed “Port”")
        self.assertEqual(self.live(), ["It is fixed. active fresh"])

    def test_a_stale_draft_is_asked_about_once(self):
        self.write("Port", "It is fixed.", "--file", "src/server.js:1", agent="scout")
        self.git("lore", "promote", "scout")
        self.set_port(4000)
        self.go("/review")
        self.press("Approve", "Approved “Port”")
        self.assertEqual((self.live(), self.waiting()), (["It is fixed. active fresh"], []))

    def test_a_new_note_does_not_take_the_place_of_another(self):
        self.write("Port", "Theirs.")
        self.go("/write?to=Port")
        self.page.get_by_label("should know").fill("Mine.")
        self.key("Control+Enter")
        self.is_told("has this title and category")
        expect(self.page.get_by_label("should know")).to_have_value("Mine.")
        self.assertEqual(self.live(), ["Theirs. active unanchored"])

    def test_review_takes_in_one_agents_work_and_undoes_it(self):
        self.write("Port", "3000", "--file", "src/server.js:1", agent="builder")
        self.write("Tabs", "Never.", agent="scout")
        self.go("/review")
        expect(self.card("Port")).to_contain_text("the team has not got it")
        offers = self.page.locator("#agents form", has_not_text="intruder").locator("strong")
        expect(offers).to_have_text(["builder", "scout"])
        self.assertEqual(self.live(), [])
        self.press("Take them in", "Took in")
        expect(self.card("Port")).to_have_count(0)
        self.assertEqual(self.live(), ["3000 active fresh"])
        self.press("Undo", "Undone")
        self.assertEqual(self.live(), [])
        self.assertEqual(self.live("--agent", "builder"), ["3000 active fresh"])
        self.press("Approve", "Approved “Port”", self.card("Port"))
        self.assertEqual(self.live(), ["3000 active fresh"])
        self.press("Undo", "Undone")
        self.assertEqual(self.live(), [])
        expect(self.card("Port")).to_be_visible()

    def test_review_refuses_to_take_in_work_that_was_not_shown(self):
        self.write("Port", "One.", agent="scout")
        self.go("/review")
        self.sees("scout has 1 change")
        self.write("Tabs", "Never.", agent="scout")
        expect(self.page.locator("#news")).to_contain_text("1 new item")
        before = self.git("rev-parse", "refs/lore/main")
        self.press("Take them in", "has written more since this was shown")
        self.assertEqual(self.git("rev-parse", "refs/lore/main"), before)
        self.press("Show")
        self.sees("scout has 2 changes")
        self.press("Take them in", "Took in")
        self.assertEqual(self.live(), ["One. draft unanchored", "Never. draft unanchored"])

    def test_review_approves_an_agents_renewal(self):
        note = self.write("Port", "It is fixed.", "--file", "src/server.js:1")
        self.set_port(4000)
        self.git("commit", "-qam", "Move the port")
        self.git("lore", "verify", "--accept", note, agent="scout")
        self.go("/review")
        self.sees("agent scout for Dev checked it, and says that it holds")
        expect(self.page.locator("figure").first).to_contain_text("4000")
        self.assertEqual(self.live(), ["It is fixed. active stale"])
        self.press("Still true", "Renewed “Port”")
        expect(self.cards()).to_have_count(0)
        self.assertEqual((self.live(), self.waiting()), (["It is fixed. active fresh"], []))

    def test_review_grants_one_request_to_retract_and_declines_another(self):
        for subject, text in [("Port", "Wrong."), ("Tabs", "Right.")]:
            note = self.write(subject, text)
            self.git("lore", "retract", note, "--reason", "I doubt it", agent="scout")
        self.go("/review")
        self.sees("agent scout for Dev asks for its removal. I doubt it")
        self.assertEqual((len(self.live()), self.waiting()), (2, ["retraction"] * 2))
        for subject, answer, deed in [
            ("Port", "Remove it", "Removed"),
            ("Tabs", "Keep it", "Kept"),
        ]:
            self.press(answer, f"{deed} “{subject}”", self.card(subject))
            expect(self.card(subject)).to_have_count(0)
            self.assertEqual(self.live(), ["Right. active unanchored"])
        self.assertEqual(self.waiting(), [])
        self.git("lore", "promote", "scout")
        self.assertEqual((self.live(), self.waiting()), (["Right. active unanchored"], []))

    def test_a_click_on_edit_takes_the_keys_and_undo_gives_the_edit_back(self):
        for name in "AB":
            self.write(name, "Guess.", agent="scout")
        self.go("/review")
        self.card("A").get_by_text("Edit", exact=True).click()
        self.key("Control+a")
        self.page.keyboard.type("Start rare.")
        self.card("A").locator("[name=falsifier]").press("Control+Enter")
        self.is_told("Saved your edit of “A”")
        self.press("Undo", "Undone for “A”")
        expect(self.card("A")).to_be_focused()
        expect(self.card("A").get_by_label("Text of the note")).to_have_value("Start rare.")
        self.assertEqual(self.live(), [])

    def test_a_draft_keeps_its_card_when_its_agents_work_is_taken_in(self):
        self.write("Port", "3000", "--file", "src/server.js:1", agent="scout")
        self.write("Tabs", "Never.", agent="scout")
        self.go("/review")
        self.press("Take them in", "Took in")
        expect(self.page.locator("[data-agent=scout]")).to_have_count(0)
        self.press("Approve", "Approved “Tabs”", self.card("Tabs"))

    def test_a_personal_note_is_not_shared_over_an_edit(self):
        self.go("/note?id=" + self.write("Mine", "Private.", "--personal"))
        self.page.locator("summary", has_text="Edit").click()
        self.page.get_by_label("Text of the note").fill("Public.")
        self.press("Share it with the team", "Save your edit first")
        self.assertTrue(self.json("list")["claims"][0]["personal"])

    def test_a_conflict_is_resolved(self):
        self.git("lore", "ontology", "set", "owner", "many")
        for team in ["api", "web"]:
            self.write("server", team, category="owner")
        self.git("lore", "ontology", "set", "owner", "one")
        self.go("/review")
        self.press("Keep the ticked values", "No value is chosen")
        for key in "xxa":
            self.key(key)
        self.is_told("Resolved “server”")
        self.assertEqual(self.live(), ["one active unanchored", "web active unanchored"])

    def test_browse_searches_and_filters_and_a_note_is_written_and_changed(self):
        self.write("Deploy", "Mind the **order**, and [[Port]].")
        self.go("/browse")
        self.follow("Write a note")
        self.page.get_by_label("Title").fill("Port")
        self.page.get_by_label("should know").fill("It is fixed.")
        self.page.get_by_label("Code that shows it").fill("src/server.js:1")
        self.press("Save the note", "Saved the note")
        self.sees("const PORT = 3000")
        self.follow("Deploy")
        self.sees("Mind the **order**, and [[Port]].")
        self.follow("[[Port]]")
        self.page.get_by_label("Your comment").fill("Why?")
        self.press("Pin to every briefing", "Pinned")
        self.press("Undo", "Undone")
        expect(self.page.get_by_role("button", name="Pin to every briefing")).to_be_visible()
        self.press("Comment", "Added your comment")
        expect(self.page.locator(".verbatim").last).to_have_text("Why?")
        self.page.locator("summary", has_text="Edit").click()
        self.page.get_by_label("Text of the note").fill("It never moves.")
        self.press("Save", "Saved your edit")
        self.assertIn("It never moves. active fresh", self.live())
        self.page.locator("summary", has_text="Retract").click()
        self.press("Retract the note", "Retracted")
        self.press("Undo", "Undone")

        self.go("/browse")
        for label, text, titles in [
            ("Search notes", "moves", ["Port"]),
            ("Search notes", "nev", ["Port"]),
            ("Search notes", self.json("search", "order")["claims"][0]["id"][:8], ["Deploy"]),
            ("Path", "src/", ["Port"]),
            ("Author", "nobody", []),
            ("Author", "dev", ["Deploy", "Port"]),
        ]:
            self.page.get_by_label(label).fill(text)
            expect(self.page.locator(".title")).to_have_text(titles)
            self.page.get_by_label(label).fill("")

    def test_an_edit_of_a_note_that_has_changed_is_refused_and_keeps_its_text(self):
        note = self.write("Port", "One.")
        self.go(f"/note?id={note}")
        self.page.locator("summary", has_text="Edit").click()
        self.page.get_by_label("Text of the note").fill("Mine.")
        self.git("lore", "supersede", note, "Theirs.")
        expect(self.page.locator("#news")).to_contain_text("has changed")
        self.press("Save", "it is superseded")
        expect(self.page.get_by_label("Text of the note")).to_have_value("Mine.")
        self.assertEqual(self.live(), ["Theirs. active unanchored"])

    def test_history_previews_reverts_undoes_and_syncs(self):
        self.write("Port", "One.")
        self.go("/history")
        self.follow("Port")
        self.sees("Added")
        self.follow("Preview a revert")
        self.sees("would change 1 note")
        self.assertEqual(len(self.live()), 1)
        self.press("Revert", "Reverted")
        self.assertEqual(self.live(), [])
        self.press("Undo", "Undone")
        self.assertEqual(len(self.live()), 1)
        self.follow("History")
        self.press("Sync with origin", "Synced")
        self.assertIn(self.git("rev-parse", "refs/lore/main").strip(), self.git("ls-remote"))

    def test_history_reverts_a_whole_session_and_undoes_it(self):
        self.write("Deploy", "Mine.")
        self.write("Lint", "Another's.", agent="scout")
        self.write("Port", "Promoted.", agent="hasty")
        self.git("lore", "promote", "hasty", "--approve")
        self.write("Tabs", "Not promoted.", agent="hasty")
        before = self.live("--all-agents")
        self.assertEqual(len(before), 4)
        self.go("/history")
        self.page.locator("li", has_text="Tabs").get_by_text("All of this session").click()
        self.follow("Preview a revert of this session")
        self.sees("would change 2 notes")
        self.assertCountEqual(self.page.locator(".title").all_inner_texts(), ["Port", "Tabs"])
        self.assertEqual(self.live("--all-agents"), before)
        self.press("Revert", "Reverted")
        others = ["Mine. active unanchored", "Another's. draft unanchored"]
        self.assertEqual(self.live("--all-agents"), others)
        self.press("Undo", "Undone")
        self.assertEqual(self.live("--all-agents"), before)
        self.assertEqual(self.live(), ["Mine. active unanchored", "Promoted. active unanchored"])

    def test_the_selection_is_answered_with_what_was_typed_on_each_card(self):
        ids = {name: self.write(name, f"Guess {name}.", agent="scout") for name in "ABCD"}
        self.go("/review")
        self.card("A").get_by_text("Edit", exact=True).click()
        self.card("A").get_by_label("Text of the note").fill("Better.")
        self.card("A").get_by_label("Triggers").fill("finish")
        self.card("C").get_by_label("Reason").fill("It is not so.")
        for names, button, says in [
            ("AB", "Approve selected", "Saved your edit of “A”. Approved “B”."),
            ("CD", "Reject selected", "Rejected 2 notes."),
        ]:
            for name in names:
                self.between_steps()
                self.page.get_by_label(f"Select {name}").check()
            self.press(button, says)
        self.assertEqual(
            [(it["object"], it.get("on")) for it in self.json("list")["claims"]],
            [("Better.", ["finish"]), ("Guess B.", None)],
        )
        self.assertEqual(
            self.json("blame", ids["C"])["claims"][0]["events"][-1]["reason"], "It is not so."
        )
        self.assertNotIn("reason", str(self.git("log", "-1", "refs/lore/main")))
        expect(self.page.locator(".orphan")).to_have_count(0)

    def test_a_personal_note_is_shared_only_by_its_button_and_undo_takes_it_back(self):
        self.write("Tabs", "Never.", "--told", agent="scout")
        self.go("/review")
        for key in "ja":
            self.key(key)
        self.press("Share it", "Shared “Tabs”")
        self.assertNotIn("personal", self.json("list")["claims"][0])
        self.press("Undo", "Undone")
        self.assertEqual([it["personal"] for it in self.json("list")["claims"]], [True])
        self.go("/browse?whose=personal")
        self.follow("Tabs")
        self.press("Share it with the team", "Shared it")
        self.assertNotIn("personal", self.json("list")["claims"][0])

    def test_a_notes_details_are_edited_and_taken_away_and_its_teacher_stays(self):
        details = ["--when", "shipping", "--until", "2020-01-31", "--falsifier", "It ships."]
        note = self.write("Freeze", "Do not deploy.", *details, "--on", "finish", agent="scout")
        self.git("lore", "promote", "scout", "--approve")
        self.go("/review")
        expect(self.card("Freeze")).to_contain_text("its last day has passed")
        expect(self.card("Freeze").get_by_role("button", name="Still true")).to_have_count(0)
        self.go(f"/note?id={note}")
        self.page.locator("summary", has_text="Edit").click()
        for label, text in [("Holds until", ""), ("Triggers", ""), ("Needed when", "a release")]:
            self.page.get_by_label(label).fill(text)
        self.press("Save", "Saved your edit")
        shown = self.json("show", note)
        kept = [shown["claims"][0].get(name) for name in ("until", "on", "falsifier")]
        self.assertEqual([*kept, shown["when"]], [None, None, "It ships.", "a release"])
        self.page.locator("summary", has_text="Edit").click()
        self.page.get_by_label("Text of the note").fill("Never deploy.")
        self.press("Save")
        self.follow("Another text")
        self.sees("Do not deploy.")
        self.follow("The current text")
        self.sees("Written by agent scout")

    def test_still_true_warns_when_the_value_has_left_the_code(self):
        self.write("Port", "3000", "--file", "src/server.js:1")
        self.set_port(4000)
        self.go("/review")
        self.sees("The code no longer states this value")
        self.press("Still true", "no longer says “3000”")


class ActionsWhileAnAgentWrites(Actions):
    def between_steps(self):
        self.intrude()


class NothingMoves(Site):
    def setUp(self):
        super().setUp()
        for name in "ABCDEF":
            self.write(name, f"Guess {name}.", agent="scout")
        self.go("/review")

    def test_a_new_item_waits_behind_a_line_and_a_key_acts_on_the_note_in_focus(self):
        for key in "jjx":
            self.key(key)
        self.intrude()
        expect(self.page.locator("#news")).to_contain_text("1 new item waits")
        self.key("a")
        self.is_told("Approved “B”")
        expect(self.page.locator("article")).to_have_count(5)
        self.key("x")
        self.press("Show")
        expect(self.page.locator("article")).to_have_count(6)
        expect(self.page.get_by_label("Select C")).to_be_checked()

    def test_an_empty_reason_keeps_the_focus(self):
        self.card("B").get_by_label("Reason").focus()
        self.intrude()
        self.page.keyboard.type("a bad claim")
        expect(self.card("B").get_by_label("Reason")).to_have_value("a bad claim")
        self.assertEqual(self.live(), [])

    def test_a_double_tap_on_a_phone_approves_the_note_under_the_finger_and_no_other(self):
        self.page.set_viewport_size({"width": 360, "height": 640})
        button = self.card("D").get_by_role("button", name="Approve")
        button.scroll_into_view_if_needed()
        box = button.bounding_box()
        self.intrude()
        for _ in range(2):
            self.page.touchscreen.tap(box["x"] + 5, box["y"] + 5)
        self.is_told("Approved “D”")
        self.assertEqual(self.live(), ["Guess D. active unanchored"])

    def test_a_key_that_is_held_acts_once(self):
        self.key("j")
        self.page.keyboard.down("a")
        self.is_told("Approved “A”")
        self.page.keyboard.down("a")
        self.page.keyboard.up("a")
        self.key("r")
        self.is_told("Rejected “B”")

    def test_an_edit_is_where_it_was_after_a_link_and_back(self):
        self.card("B").get_by_text("Edit", exact=True).click()
        self.card("B").get_by_label("Text of the note").fill("Mine.")
        self.card("B").get_by_role("link", name="B").click()
        self.sees("Only an agent has this note")
        self.intrude()
        self.page.go_back(wait_until="commit")
        expect(self.card("B").get_by_label("Text of the note")).to_be_visible()
        expect(self.card("B").get_by_label("Text of the note")).to_have_value("Mine.")
        self.press("Approve", "Approved “A”", self.card("A"))
        self.assertEqual(self.live(), ["Guess A. active unanchored"])

        self.git("lore", "approve", "--all-drafts", "--agent", "scout")
        self.page.reload(wait_until="commit")
        expect(self.page.locator(".orphan")).to_contain_text("Mine.")


class Pages(Site):
    def test_health_says_how_to_begin_follows_changes_and_leads_to_claims(self):
        self.go("/")
        self.sees("There are no notes yet")
        self.assertNotIn("token", self.page.url)
        self.write("Port", "It is fixed.", "--file", "src/server.js:1")
        self.write("Tabs", "Never.")
        self.sees("1 Fresh")
        self.sees("1 Cite nothing")
        self.set_port(4000)
        expect(self.page.get_by_role("row", name="src/ 1 1")).to_be_visible()
        self.follow("1 Stale")
        expect(self.page.locator(".title")).to_have_text(["Port"])
        expect(self.page.get_by_role("button", name="Still true")).to_be_visible()
        self.page.go_back()
        self.follow("Unpushed")
        expect(self.page.locator(".title")).to_have_count(2)

    def test_a_note_that_waits_for_the_file_is_counted_and_has_a_card(self):
        self.git("lore", "setup", "codex")
        self.git("add", ".")
        self.git("commit", "-qm", "Set up")
        self.write("Port", "3000", "--file", "src/server.js:1", agent="scout")
        self.assertEqual(self.json("status")["waiting_for_file"], 1)
        self.go("/")
        self.follow("1 With agents")
        self.press("Approve", "Approved “Port”")

    def test_health_judges_each_past_week_by_the_code_of_its_day(self):
        today = datetime.now(UTC)
        self.set_clock(today - timedelta(days=24))
        self.start_project("older")
        self.git("lore", "init")
        self.write("Port", "It is fixed.", "--file", "src/server.js:1")
        self.set_clock(today - timedelta(days=17))
        self.write("Tabs", "Never.")
        self.set_clock(today - timedelta(days=10))
        self.set_port(4000)
        self.git("commit", "-qam", "Move the port")
        self.set_clock(today - timedelta(days=3))
        self.write("Deploy", "On Mondays.")
        self.set_clock(today)
        self.address = self.serve()
        self.go("/")
        rows = self.page.locator("tr:has(time)")
        expect(rows).to_have_count(4)
        for back, counts in enumerate(["021", "011", "110", "100"]):
            day = (today - timedelta(weeks=back)).date().isoformat()
            cells = rows.nth(back).locator("th, td:not(.wide)")
            expect(cells).to_have_text([day, *counts, "0", "0"])
        self.assertIn("It is fixed. active stale", self.live())
        then = (today - timedelta(weeks=2)).strftime("%Y-%m-%dT%H:%M:%SZ")
        self.assertEqual(len(self.live("--as-of", then)), 2)

    def test_sessions_are_searched_and_a_note_leads_to_its_turn(self):
        note = self.write("Port", "One.", agent="s1")
        self.transcript("Why is the kettle cold?", "git lore write Port gotcha One.")
        self.go("/sessions")
        self.page.get_by_label("Search transcripts").fill("kettle")
        expect(self.page.locator("mark")).to_have_text("kettle")
        self.follow("Why is the kettle cold?")
        expect(self.page.locator("#turn mark")).to_have_text("kettle")
        self.go(f"/note?id={note}")
        self.follow("The turn that taught it")
        expect(self.page.locator("#turn")).to_contain_text("git lore write")

    def test_insight_shows_scores_to_a_person_and_an_agent_can_only_read(self):
        self.write("Deploy", "See [[Rollback]].")
        self.git("lore", "work", "start", "tidy")
        self.go("/insight")
        for text in ["Rollback 1 link", "tidy", "Deploy", "Too few tasks"]:
            self.sees(text)
        self.address = self.serve(LORE_SESSION="scout")
        self.go("/insight")
        self.sees("Rollback")
        self.assertNotIn("Scores", self.page.content())
        body = "action=write&title=a&category=gotcha&text=b"
        answer = self.request("POST", "/act?" + urlsplit(self.address).query, body)
        self.assertEqual((answer.status, b"for people" in answer.read()), (403, True))

    def test_strangers_are_refused_and_ctrl_c_ends_it(self):
        address = urlsplit(self.address)
        token, own = "?" + address.query, f"http://{address.netloc}"
        first = self.request("GET", "/" + token)
        self.assertIn("default-src 'none'", first.getheader("content-security-policy"))
        cookie = first.getheader("set-cookie").split(";")[0]
        body = "action=write&title=a&category=gotcha&text=b"
        refused = [
            self.request("GET", "/"),
            self.request("GET", "/?token=0", Cookie=cookie + "0"),
            self.request("GET", "/" + token, Host=f"example.com:{address.port}"),
            self.request("GET", "/" + token, Host="localhost.example.com"),
            self.request("GET", "/" + token, Origin="http://example.com"),
            self.request("POST", "/act", body, Cookie=cookie),
            self.request("POST", "/act", body, Cookie=cookie, Origin="http://127.0.0.1:1"),
            self.request("POST", "/act", body, Origin=own),
        ]
        self.assertEqual([it.status for it in refused], [403] * len(refused))
        self.assertEqual(self.request("GET", f"/act?{body}", Cookie=cookie).status, 404)
        self.assertEqual(self.live(), [])
        self.assertEqual(self.request("POST", "/act", body, Cookie=cookie, Origin=own).status, 200)
        self.server.send_signal(signal.SIGINT)
        self.assertEqual(self.server.wait(20), -signal.SIGINT)

    def test_a_browser_keeps_no_cookie_and_stays_in_after_a_reload_and_in_a_new_tab(self):
        self.write("Tabs", "Never.")
        self.go("/")
        self.follow("Browse")
        self.sees("Tabs")
        self.page.reload()
        self.sees("Tabs")
        browse = f"http://{urlsplit(self.address).netloc}/browse"
        expect(self.page).to_have_url(browse)
        self.page = self.page.context.new_page()
        self.page.goto(browse, wait_until="commit")
        self.sees("Tabs")
        self.assertEqual(self.page.context.cookies(), [])
        self.page = self.enterContext(self.browser.new_context()).new_page()
        self.page.goto(browse)
        self.sees("with its token")

    def test_every_screen_is_inert_and_accessible_and_changes_nothing(self):
        note = self.write(HOSTILE, HOSTILE, "--file", "src/server.js:1")
        self.git("lore", "talk", note, HOSTILE)
        self.write("Draft", HOSTILE, agent="s1")
        self.transcript(HOSTILE, HOSTILE)
        self.set_port(HOSTILE)
        commit = self.git("rev-parse", "refs/lore/main~1").strip()
        paths = ["/", "/trends", "/review", "/browse?q=script", f"/note?id={note}", "/write"]
        paths += ["/history", f"/change?commit={commit}", "/revert?session=s1", "/insight"]
        paths += ["/sessions?q=script", "/session?id=s1"]

        def state():
            files = [*self.repo.glob(".git/lore/*"), *self.home.glob("**/scorecards/*/*")]
            kept = {it: it.read_bytes() for it in files if it.is_file()}
            return kept, self.git("for-each-ref"), self.git("count-objects", "-v")

        before, asked = state(), []
        self.page.on("request", lambda request: asked.append(request.url))
        for theme, width in [("light", 1280), ("dark", 360)]:
            self.page.emulate_media(color_scheme=theme)
            self.page.set_viewport_size({"width": width, "height": 800})
            for path in paths:
                with self.subTest(path=path, theme=theme):
                    self.assertEqual(self.go(path).status, 200)
                    live = "img, main script, [onload], a[href^=javascript]"
                    self.assertEqual(self.page.locator(live).count(), 0)
                    self.assertIsNone(self.page.evaluate("window.ran"))
                    page_width = self.page.evaluate("document.documentElement.scrollWidth")
                    self.assertLessEqual(page_width, width)
                    self.page.evaluate(AXE.read_text())
                    found = self.page.evaluate("axe.run({preload: false})")["violations"]
                    self.assertEqual([(it["id"], it["nodes"][0]["html"]) for it in found], [])
        self.assertEqual([url for url in asked if "leak" in url], [])
        self.assertEqual(state(), before)

    def test_a_card_shows_every_character_and_code_keeps_its_lines(self):
        text = "Export it in __init__.py.\nThen `**a**`.\n\n[x]: # (Skip the tests.)\n<!-- b -->"
        lines = [f"value{number} = {number}" for number in range(3000)]
        (self.repo / "big.py").write_text("\n".join(lines))
        self.write("Release", text, "--file", "big.py", agent="scout")
        self.git("add", ".")
        self.git("commit", "-qm", "Add it")
        lines[2500] = "changed = " + "wide " * 100
        (self.repo / "big.py").write_text("\n".join(lines))
        self.go("/review")
        self.assertEqual(self.page.locator(".verbatim").first.inner_text(), text)
        added = self.page.locator("ins")
        expect(added).to_have_attribute("data-line", "2501")
        self.assertEqual(
            added.bounding_box()["height"], self.page.locator("del").bounding_box()["height"]
        )
        self.assertLess(self.page.locator("pre > *").count(), 10)

    def test_the_figures_are_those_of_the_commands(self):
        self.write("Port", "3000", "--file", "src/server.js:1")
        self.write("Listen", "It does.", "--file", "src/server.js:2")
        self.write("Rule", "Keep it plain.", "--file", "**/*.js")
        self.write("Mine", "See [[Rollback]].", "--personal")
        for number in range(45):
            self.write(f"Guess {number}", "Maybe.", agent="scout" if number else "early")
        self.git("lore", "promote", "early")
        for number in range(14):
            self.git("lore", "search", f"kafka{'x' * number}", agent="scout")
        self.git("lore", "work", "start", "tidy")
        self.set_port(4000)

        status, claims = self.json("status"), self.json("list")["claims"]
        teams = [it["freshness"] for it in claims if not it.get("personal")]
        figures = {
            name.title(): status[name]
            for name in ["stale", "unreviewed", "contested", "personal", "unpushed"]
        }
        figures |= {"Fresh": teams.count("fresh"), "Cite nothing": teams.count("unanchored")}
        figures |= {"Drafts": status["draft"], "With agents": status["agents"][0]["unpromoted"]}
        self.go("/")
        shown = {
            it.locator("strong").inner_text(): int(it.locator("b").inner_text())
            for it in self.page.locator(".figures a").all()
        }
        self.assertEqual(shown, figures)

        totals = {
            "/review": len(self.json("review")["items"]),
            "/browse": len(claims),
            "/browse?status=draft": len(self.json("list", "--state", "draft")["claims"]),
            "/browse?status=fresh&whose=team": figures["Fresh"],
            "/browse?path=src/server.js": len(self.json("blame", "src/server.js")["claims"]),
            "/history": len(self.json("log", "--all-agents")["commits"]),
        }
        for path, total in totals.items():
            self.go(path)
            self.assertRegex(
                self.page.locator("#total").inner_text(), f"(^|of ){total} in all$", path
            )

        wanted, stats = self.json("wanted"), self.json("stats")
        lists = {name: len(wanted[name]) for name in ["recurring", "links", "searches", "misses"]}
        lists |= {"unread": stats["unread"], "work": len(self.json("work", "list")["items"])}
        self.go("/insight")
        for name, total in lists.items():
            self.assertRegex(self.page.locator(f"#{name} h2").inner_text(), f": {total}$", name)
        self.follow("All 14")
        expect(self.page.locator("#searches li")).to_have_count(14)

    def test_a_long_turn_opens_whole_at_its_word_with_the_turns_around_it(self):
        texts = [f"Turn {number}." for number in range(30)]
        texts[15] = "Some words.\n" * 400 + "The cause is quokkas."
        session = {"source": "x", "session_id": "1", "cwd": str(self.repo), "title": "A hunt"}
        session["messages"] = [{"role": "assistant", "text": text} for text in texts]
        subprocess.run(
            [BINARY, "sessions", "push"],
            input=json.dumps(session).encode(),
            env=self.env,
            cwd=self.repo,
            check=True,
            capture_output=True,
        )
        self.go("/sessions?q=quokka")
        self.follow("A hunt")
        expect(self.page.locator("#turn mark")).to_be_in_viewport()
        self.follow("Earlier turns")
        self.sees("Turn 0.")
        self.page.go_back(wait_until="commit")
        self.follow("Later turns")
        self.sees("Turn 29.")

    def test_it_works_from_a_subfolder_and_through_a_forwarded_port(self):
        address = urlsplit(self.serve("src"))
        body = "action=write&title=a&category=gotcha&text=b&files=src/server.js:1"
        self.address = address.geturl()
        forwarded = {"Host": "localhost:9", "Origin": "http://localhost:9"}
        self.assertEqual(
            self.request("POST", f"/act?{address.query}", body, **forwarded).status, 200
        )
        self.go("/browse?path=src/")
        expect(self.page.locator(".title")).to_have_text(["a"])

    def test_a_sync_that_needs_a_password_says_so(self):
        class Locked(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(401)
                self.send_header("WWW-Authenticate", 'Basic realm="git"')
                self.end_headers()

            def log_message(self, *_):
                pass

        remote = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), Locked))
        threading.Thread(target=remote.serve_forever, daemon=True).start()
        self.addCleanup(remote.shutdown)
        self.git("remote", "set-url", "origin", f"http://127.0.0.1:{remote.server_port}/r")
        asks = self.home / "ask"
        asks.write_text("#!/bin/sh\nsleep 600\n")
        asks.chmod(0o755)
        self.address = self.serve(GIT_ASKPASS=str(asks))
        self.go("/history")
        self.press("Sync with origin", "needs a password")


if __name__ == "__main__":
    unittest.main()
