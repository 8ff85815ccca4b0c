"""contrib/ask-openai.py against an endpoint on loopback."""

import json
import subprocess
import sys
import threading
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[1] / "contrib/ask-openai.py"
JOB = 'This is a job from git lore.\n{"type": "object"}\n'


def ask(status_with_schema):
    """The script's result, and whether each of its requests had a schema."""
    had_schema = []

    class Endpoint(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            had_schema.append("response_format" in body)
            self.send_response(status_with_schema if had_schema[-1] else 200)
            self.end_headers()
            self.wfile.write(b'{"choices": [{"message": {"content": "answer"}}]}')

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Endpoint) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = [sys.executable, SCRIPT, f"http://127.0.0.1:{server.server_port}/v1", "model"]
        result = subprocess.run(
            command, input=JOB, env={}, capture_output=True, text=True, check=False
        )
        server.shutdown()
    return result.returncode, result.stdout, had_schema


class AskOpenAi(unittest.TestCase):
    def test_the_schema_is_sent(self):
        self.assertEqual(ask(200), (0, "answer", [True]))

    def test_a_refused_schema_is_left_out(self):
        self.assertEqual(ask(400), (0, "answer", [True, False]))

    def test_another_refusal_is_not_tried_again(self):
        self.assertEqual(ask(401), (1, "", [True]))
