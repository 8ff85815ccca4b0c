#!/usr/bin/env python3
"""Drives `git lore ui` in Chromium: each screen's main task, the guards, hostile text and axe."""

import http.client
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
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


class Pages(unittest.TestCase):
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
        self.page = self.enterContext(self.browser.new_context()).new_page()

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
        return [f"{it['object']} {it['state']} {it['freshness']}" for it in claims]

    def waiting(self):
        return [it["kind"] for it in json.loads(self.git("lore", "review", "--json"))["items"]]

    def serve(self, **env):
        command = [BINARY, "ui", "--no-open"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        # A job in the background inherits an ignored SIGINT.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        self.server = subprocess.Popen(command, cwd=self.repo, env=self.env | env, **pipes)
        self.enterContext(self.server)
        self.addCleanup(self.server.kill)
        return self.server.stdout.readline().strip()

    def go(self, path):
        address = urlsplit(self.address)
        joint = "&" if "?" in path else "?"
        return self.page.goto(f"http://{address.netloc}{path}{joint}{address.query}")

    def press(self, name, says=None):
        self.page.get_by_role("button", name=name, exact=True).first.click()
        if says:
            expect(self.page.get_by_role("status")).to_contain_text(says)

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

    def test_health_says_how_to_begin_follows_changes_and_leads_to_claims(self):
        self.go("/")
        self.sees("There are no notes yet")
        self.assertNotIn("token", self.page.url)
        self.write("Port", "It is fixed.", "--file", "src/server.js:1")
        self.write("Tabs", "Never.")
        self.sees("2 Fresh")
        self.set_port(4000)
        expect(self.page.get_by_role("row", name="src/ 1 1")).to_be_visible()
        self.follow("1 Stale")
        expect(self.page.locator(".title")).to_have_text(["Port"])
        self.page.go_back()
        self.follow("Unpushed")
        expect(self.page.locator(".title")).to_have_count(2)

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
        for back, (fresh, stale) in enumerate([(2, 1), (1, 1), (2, 0), (1, 0)]):
            day = (today - timedelta(weeks=back)).date().isoformat()
            cells = rows.nth(back).locator("th, td:not(.wide)")
            expect(cells).to_have_text([day, str(fresh), str(stale), "0", "0"])
        self.assertIn("It is fixed. active stale", self.live())
        then = (today - timedelta(weeks=2)).strftime("%Y-%m-%dT%H:%M:%SZ")
        self.assertEqual(len(self.live("--as-of", then)), 2)

    def test_review_by_keyboard_many_at_once_and_undo(self):
        for name in "ABCD":
            self.write(name, f"Guess {name}.", agent="scout")
        self.go("/review")
        self.page.keyboard.press("j")
        steps = [("a", "Approved “A”"), ("a", "Approved “B”"), ("u", "Undone"), ("u", "Undone")]
        for (key, says), waiting in zip([*steps, ("r", "Rejected “A”")], [3, 2, 3, 4, 3]):
            self.page.keyboard.press(key)
            expect(self.page.locator("article")).to_have_count(waiting)
            expect(self.page.get_by_role("status")).to_contain_text(says)
        self.page.keyboard.press("e")
        self.page.keyboard.press("Control+a")
        self.page.keyboard.type("Better.")
        self.page.keyboard.press("Escape")
        self.page.keyboard.press("a")
        expect(self.page.get_by_role("status")).to_contain_text("Saved your edit of “B”")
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
        self.press("Still true", "Approved “Port”")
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
        self.page.keyboard.press("Control+Enter")
        expect(self.page.get_by_role("status")).to_contain_text("has this title and category")
        expect(self.page.get_by_label("should know")).to_have_value("Mine.")
        self.assertEqual(self.live(), ["Theirs. active unanchored"])

    def test_review_takes_in_one_agents_work_and_undoes_it(self):
        self.write("Port", "3000", "--file", "src/server.js:1", agent="builder")
        self.write("Tabs", "Never.", agent="scout")
        self.go("/review")
        offers = self.page.locator("form", has_text="Take them in").locator("strong")
        expect(offers).to_have_text(["builder", "scout"])
        self.assertEqual(self.live(), [])
        self.press("Take them in", "Took in")
        expect(offers).to_have_text(["scout"])
        self.assertEqual(self.live(), ["3000 active fresh"])
        self.press("Undo", "Undone")
        # Undo is a revert, so the work is retracted and does not wait again.
        self.assertEqual(self.live("--all-agents"), ["Never. draft unanchored"])
        expect(offers).to_have_text(["scout"])

    def test_review_refuses_to_take_in_work_that_was_not_shown(self):
        self.write("Port", "One.", agent="scout")
        self.go("/review")
        self.sees("scout has 1 change")
        # Typed text keeps the page from refreshing.
        self.page.get_by_label("Reason").fill("typed")
        self.write("Tabs", "Never.", agent="scout")
        expect(self.page.get_by_role("status")).to_contain_text("has changed")
        before = self.git("for-each-ref")
        self.press("Take them in", "has written more since this was shown")
        self.assertEqual(self.git("for-each-ref"), before)
        self.page.reload()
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
        self.assertEqual(self.live(), ["It is fixed. active stale"])
        self.press("Still true", "Approved “Port”")
        expect(self.page.locator("article")).to_have_count(0)
        self.assertEqual((self.live(), self.waiting()), (["It is fixed. active fresh"], []))

    def test_review_grants_one_request_to_retract_and_declines_another(self):
        for subject, text in [("Port", "Wrong."), ("Tabs", "Right.")]:
            note = self.write(subject, text)
            self.git("lore", "retract", note, "--reason", "I doubt it", agent="scout")
        self.go("/review")
        self.sees("agent scout for Dev asks for its removal. I doubt it")
        self.assertEqual((len(self.live()), self.waiting()), (2, ["retraction"] * 2))
        for subject, answer in [("Port", "Remove it"), ("Tabs", "Keep it")]:
            item = self.page.get_by_role("article", name=subject)
            item.get_by_role("button", name=answer).click()
            expect(item).to_have_count(0)
            expect(self.page.locator("main")).to_have_attribute("aria-busy", "false")
            self.assertEqual(self.live(), ["Right. active unanchored"])
        self.assertEqual(self.waiting(), [])
        self.git("lore", "promote", "scout")
        self.assertEqual((self.live(), self.waiting()), (["Right. active unanchored"], []))

    def test_a_conflict_is_resolved(self):
        self.git("lore", "ontology", "set", "owner", "many")
        for team in ["api", "web"]:
            self.write("server", team, category="owner")
        self.git("lore", "ontology", "set", "owner", "one")
        self.go("/review")
        self.press("Keep the ticked values", "No value is chosen")
        for key in "xxa":
            self.page.keyboard.press(key)
        expect(self.page.get_by_role("status")).to_contain_text("Resolved “server”")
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
        expect(self.page.locator(".prose strong")).to_have_text("order")
        self.follow("Port")
        self.page.get_by_label("Your comment").fill("Why?")
        self.press("Pin to every briefing", "Pinned")
        self.press("Undo", "Undone")
        expect(self.page.get_by_role("button", name="Pin to every briefing")).to_be_visible()
        self.press("Comment", "Added your comment")
        expect(self.page.locator(".prose").last).to_have_text("Why?")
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
        expect(self.page.get_by_role("status")).to_contain_text("has changed")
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

    def test_sessions_are_searched_and_a_note_leads_to_its_turn(self):
        note = self.write("Port", "One.", agent="s1")
        self.transcript("Why is the kettle cold?", "git lore write Port gotcha One.")
        self.go("/sessions")
        self.page.get_by_label("Search transcripts").fill("kettle")
        self.follow("user in claude-code")
        expect(self.page.locator("#turn")).to_contain_text("kettle cold")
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


if __name__ == "__main__":
    unittest.main()
