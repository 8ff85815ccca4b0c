#!/usr/bin/env python3
"""Answers a job of git lore through an OpenAI-compatible endpoint.

The prompt comes on stdin, and the answer goes to stdout. The key, if any, is OPENAI_API_KEY.
"""

import argparse
import json
import os
import sys
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

# How endpoints answer a `response_format` that they do not know.
REFUSALS = (400, 422, 501)


def complete(url: str, body: dict[str, object]) -> Any:
    headers = {"Content-Type": "application/json"}
    if key := os.environ.get("OPENAI_API_KEY"):
        headers["Authorization"] = f"Bearer {key}"
    request = Request(f"{url.rstrip('/')}/chat/completions", json.dumps(body).encode(), headers)
    with urlopen(request) as response:
        return json.load(response)["choices"][0]


def ask(url: str, model: str, prompt: str, schema: object) -> Any:
    body: dict[str, object] = {"model": model, "messages": [{"role": "user", "content": prompt}]}
    shape = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
    try:
        return complete(url, {**body, "response_format": shape})
    except HTTPError as error:
        if error.code not in REFUSALS:
            raise
    # The prompt holds the schema too.
    return complete(url, body)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="the base, such as http://127.0.0.1:8080/v1")
    parser.add_argument("model")
    args = parser.parse_args()
    prompt = sys.stdin.buffer.read().decode()
    # A job's last line is the schema of its answer.
    try:
        schema = json.loads(prompt.strip().rsplit("\n", 1)[-1])
    except ValueError:
        sys.exit("the text on stdin is no job of git lore")
    try:
        choice = ask(args.url, args.model, prompt, schema)
    except HTTPError as error:
        sys.exit(f"{error}: {error.read().decode(errors='replace')}")
    except OSError as error:
        sys.exit(f"cannot reach {args.url}: {error}")
    if choice.get("finish_reason") == "length":
        sys.exit("the answer was cut off at the server's limit of tokens")
    sys.stdout.buffer.write((choice["message"]["content"] or "").encode())


if __name__ == "__main__":
    main()
