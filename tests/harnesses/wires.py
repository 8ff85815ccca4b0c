"""The least that a model's service must answer, in each of four protocols."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    """The model uses a tool. An input that is text goes to a custom tool."""

    tool: str
    input: Json | str
    namespace: str | None = None


# What the model does in one answer. Text ends its turn.
Step = Call | str


def events(*payloads: Json) -> str:
    names = [f"event: {each['type']}\n" if "type" in each else "" for each in payloads]
    return "".join(f"{name}data: {json.dumps(each)}\n\n" for name, each in zip(names, payloads))


def messages(step: Step, number: int, tokens: int) -> str:
    block: Json = {"type": "text", "text": ""}
    delta: Json = {"type": "text_delta", "text": step}
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.input)}
    usage = {"input_tokens": tokens, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "mock"}
    stop = {"stop_reason": "tool_use" if isinstance(step, Call) else "end_turn"}
    return events(
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    )


def responses(step: Step, number: int, tokens: int) -> str:
    item: Json
    if isinstance(step, str):
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{number}", "content": content}
    else:
        item = {"call_id": f"call_{number}", "name": step.tool, "namespace": step.namespace}
        if isinstance(step.input, str):
            item |= {"type": "custom_tool_call", "input": step.input}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(step.input)}
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
    return events(
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
    )


def candidate(step: Step, tokens: int) -> Json:
    part: Json = {"text": step}
    if isinstance(step, Call):
        part = {"functionCall": {"name": step.tool, "args": step.input}}
    return {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": tokens, "totalTokenCount": tokens + 1},
    }


def chat(step: Step, number: int, tokens: int) -> str:
    delta: Json = {"role": "assistant", "content": step}
    if isinstance(step, Call):
        function = {"name": step.tool, "arguments": json.dumps(step.input)}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [call]}
    chunk = {"id": f"chat_{number}", "object": "chat.completion.chunk", "model": "mock"}
    reason = "tool_calls" if isinstance(step, Call) else "stop"
    end = {"index": 0, "delta": {}, "finish_reason": reason}
    usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
    first = {**chunk, "choices": [{"index": 0, "delta": delta}]}
    return events(first, {**chunk, "choices": [end], "usage": usage}) + "data: [DONE]\n\n"


# By the end of a request's path.
WIRES: dict[str, Callable[[Step, int, int], str]] = {
    "/messages": messages,
    "/responses": responses,
    "/chat/completions": chat,
    ":streamGenerateContent": lambda step, _, tokens: events(candidate(step, tokens)),
    ":generateContent": lambda step, _, tokens: json.dumps(candidate(step, tokens)),
}
