"""A model on loopback that follows a script, and keeps what it was sent."""

import json
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from wires import WIRES, Json, Step

# A request that holds this and not the user's prompt is a subagent's.
TASK = "Count the ledgers for the parent"
SUMMARY = "<state_snapshot>The work so far, in short.</state_snapshot>"


@dataclass(frozen=True)
class Full:
    """A step whose answer reports so many tokens that the harness compacts."""

    step: Step
    tokens: int


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from strings(item)


@dataclass
class Request:
    body: Json

    @property
    def text(self) -> str:
        """Codex quotes a tool's answer once more."""
        return "\n".join(strings(self.body)).replace('\\"', '"')

    @property
    def size(self) -> int:
        return len(json.dumps(self.body, ensure_ascii=False, separators=(",", ":")).encode())

    @property
    def offers_tools(self) -> bool:
        listed = [self.body, *self.body.get("input", [])]
        return any(tool for each in listed for tool in each.get("tools", []) if tool)

    def is_aside(self) -> bool:
        """Whether it asks for a title or a summary, which some do with the tools still listed."""
        turns = self.body.get("messages") or self.body.get("input") or self.body["contents"]
        last = "\n".join(strings(turns[-2:]))
        asks = ("create a detailed summary", "CONTEXT CHECKPOINT COMPACTION", "<overview>")
        return not self.offers_tools or any(words in last for words in asks)


@dataclass
class Turn:
    """One prompt. `requests[n]` is what the model knew when it chose step `n`."""

    prompt: str
    steps: Sequence[Step | Full]
    subagent_steps: Sequence[Step] = ()
    aside: str = SUMMARY
    # Done once the first request has come, and so too late for the briefing.
    meanwhile: Callable[[], object] | None = None
    requests: list[Request] = field(default_factory=list)
    subagent_requests: list[Request] = field(default_factory=list)
    asides: list[Request] = field(default_factory=list)
    # What the harness printed.
    output: str = ""

    def answer(self, request: Request) -> Step | Full:
        if request.is_aside():
            self.asides.append(request)
            return self.aside
        seen, steps = self.requests, self.steps
        if TASK in request.text and self.prompt not in request.text:
            seen, steps = self.subagent_requests, self.subagent_steps
        if self.meanwhile and not self.requests:
            self.meanwhile()
        seen.append(request)
        return steps[len(seen) - 1] if len(seen) <= len(steps) else "Done."

    def as_json(self) -> str:
        return json.dumps(asdict(replace(self, meanwhile=None)), indent=1)

    def first_with(self, text: str) -> int | None:
        return next((n for n, each in enumerate(self.requests) if text in each.text), None)


class Model(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.turn = Turn("", [])
        self.numbers = count(1)
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        path = self.path.partition("?")[0]
        wire = next((wire for end, wire in WIRES.items() if path.endswith(end)), None)
        if wire is None:
            self.send_error(404)
            return
        step = self.server.turn.answer(Request(json.loads(body)))
        step, tokens = (step.step, step.tokens) if isinstance(step, Full) else (step, 100)
        answer = wire(step, next(self.server.numbers), tokens).encode()
        self.send_response(200)
        is_whole = answer.startswith(b"{")
        self.send_header("Content-Type", "application/json" if is_whole else "text/event-stream")
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, format: str, *args: object) -> None:
        pass
