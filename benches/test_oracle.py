"""The oracle must accept each true claim here, and reject each false one."""

import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path

from oracle import PREDICATES, Claim, is_borne_out

# After a line of a file come the claims that cite it: `TRUE` or `FALSE`, a subject, a predicate and
# an object. `@` stands for the file's path.
CASES = r"""
=== package.json
{"main": "index.js", "types": "index.d.ts",
    TRUE @ has_entry_point index.js
    FALSE @ has_entry_point index.d.ts
    FALSE @ depends_on zod ^3.23.1
 "workspaces": ["apps/*", "!apps/old"], "files": ["dist"],
    TRUE @ has_workspace_member apps/*
    FALSE @ has_workspace_member apps
    FALSE @ has_workspace_member !apps/old
    FALSE @ has_workspace_member dist
 "scripts": {"test": "vitest run", "lint": "eslint ."},
    TRUE script:@#test runs_command vitest run
    FALSE script:@#test runs_command eslint .
    FALSE script:@#build runs_command vitest run
    FALSE script:other/package.json#test runs_command vitest run
 "dependencies": {"zod": "^3.23.1"}, "devDependencies": {"tap": "1"}}
    TRUE @ depends_on zod ^3.23.1
    TRUE @ depends_on tap 1 (dev)
    FALSE @ depends_on zod ^3.23.10
    FALSE @ depends_on zod 3.23.1
    FALSE @ depends_on zod ^3.23.1 (dev)
    FALSE @ depends_on tap 1
    FALSE @ imports zod
=== pnpm-workspace.yaml
packages: [apps/*] # not libs/*
    TRUE @ has_workspace_member apps/*
    FALSE @ has_workspace_member libs/*
=== Cargo.toml
workspace = { members = ["core"], exclude = ["old"] }
    TRUE @ has_workspace_member core
    FALSE @ has_workspace_member old
lib = { path = "src/api.rs", name = "api" }
    TRUE @ has_entry_point src/api.rs
    FALSE @ has_entry_point api
[dev-dependencies]
json = { package = "serde_json", version = "1.0", optional = true }
    TRUE @ depends_on serde_json 1.0 (dev, optional)
    FALSE @ depends_on serde_json 2.0 (dev, optional)
    FALSE @ depends_on serde_json 1.0
    FALSE @ depends_on json 1.0 (dev, optional)
=== pyproject.toml
project.dependencies = ["flask[async]>=3"]
    TRUE @ depends_on flask[async] >=3
    FALSE @ depends_on flask[async] ==3
project.optional-dependencies.docs = ["sphinx"]
    TRUE @ depends_on sphinx (extra docs)
    FALSE @ depends_on sphinx
project.scripts = { go = "app:main", stop = "app:halt" }
    TRUE script:@#go has_entry_point app:main
    FALSE script:@#go has_entry_point app:halt
tool.poetry.group.test.dependencies.pytest = "^8"
    TRUE @ depends_on pytest ^8 (group test)
    FALSE @ depends_on pytest ^7 (group test)
=== requirements-dev.txt
ruff==1.2 # not black
    TRUE @ depends_on ruff ==1.2
    FALSE @ depends_on ruff ==2.1
    FALSE @ depends_on black
=== go.mod
require (
  a.io/b v1.2.0 // indirect
    TRUE @ depends_on a.io/b v1.2.0 (indirect)
    FALSE @ depends_on a.io/b v1.0.2 (indirect)
    FALSE @ depends_on a.io/b v1.2.0
)
exclude a.io/c v1.0.0
    FALSE @ depends_on a.io/c v1.0.0
=== go.work
use ./api
    TRUE @ has_workspace_member ./api
    FALSE @ has_workspace_member use
=== Makefile
CC := gcc
    FALSE @ has_target CC
define RULE
hidden: x
    FALSE @ has_target hidden
endef
all: main.o
    TRUE @ has_target all
    TRUE target:@#all runs_command cc main.o
    FALSE @ has_target main.o
    FALSE target:@#all runs_command cc
    FALSE target:@#clean runs_command cc main.o
\tcc main.o
clean: ; rm app
    TRUE target:@#clean runs_command rm app
=== justfile
shell := "sh"
    FALSE @ has_target shell
lint fix='a:b':
    TRUE @ has_target lint
    TRUE target:@#lint runs_command ruff check
    FALSE @ has_target fix
    FALSE target:@#lint runs_command check ruff
  ruff check
=== Dockerfile
FROM node:22 AS base
    TRUE @ uses_image node:22
    TRUE @ has_target base
    FALSE @ uses_image node
    FALSE @ has_target node:22
RUN <<EOF
from os import path
    FALSE @ uses_image os
EOF
FROM base
    FALSE @ uses_image base
# EXPOSE 1
    FALSE @ exposes_port 1
EXPOSE 80 53/udp
    TRUE @ exposes_port 53/udp
    FALSE @ exposes_port 80/udp
ENTRYPOINT ["node"]
    TRUE @ has_entry_point ["node"]
    FALSE @ runs_command CMD ["node"]
CMD serve
    TRUE @ runs_command CMD serve
    FALSE @ has_entry_point serve
=== compose.yaml
services:
  db: {image: "postgres:17", ports: ["5433:5432", {target: 80, published: 81}]}
    TRUE service:@#db uses_image postgres:17
    TRUE service:@#db exposes_port 5433:5432
    TRUE service:@#db exposes_port 81:80
    FALSE service:@#db exposes_port 5432:5433
    FALSE service:@#db exposes_port 80:81
    FALSE service:@#web uses_image postgres:17
  web: {entrypoint: run, command: [npm, start]}
    TRUE service:@#web has_entry_point run
    TRUE service:@#web runs_command ["npm","start"]
    FALSE service:@#web runs_command run
=== .github/workflows/ci.yml
on: {push: {}}
    FALSE @ has_target push
jobs:
  lint: {container: "node:22", steps: [{uses: a/b@v4}, {name: Check, run: make lint}]}
    TRUE @ has_target lint
    TRUE job:@#lint uses_image node:22
    TRUE job:@#lint depends_on a/b@v4
    TRUE job:@#lint runs_command make lint
    FALSE @ has_target steps
    FALSE @ has_target test
    FALSE job:@#lint depends_on a/b@v3
    FALSE job:@#lint runs_command Check
    FALSE job:@#test runs_command make lint
  test: {}
=== .gitlab-ci.yml
.base: {script: [hidden]}
    FALSE @ has_target .base
variables: {A: b}
    FALSE @ has_target variables
unit: {image: {name: "python:3"}, script: [tox]}
    TRUE @ has_target unit
    TRUE job:@#unit uses_image python:3
    TRUE job:@#unit runs_command tox
    FALSE job:@#unit runs_command python:3
=== README.md
# Using `lore` *well*
    TRUE @ has_section Using lore well
    FALSE @ has_section Using
Prose
    FALSE @ has_section Prose
```
# A comment
    FALSE @ has_section A comment
```
=== src/app.ts
import express from 'express' // import 'koa'
    TRUE @ imports express
    FALSE @ imports koa
    FALSE other.ts imports express
const { join } = require('node:path'), help = "import a from 'b'", c = Buffer.from('d')
    TRUE @ imports node:path
    FALSE @ imports path
    FALSE @ imports join
    FALSE @ imports b
    FALSE @ imports d
process.env.MODE = process.env.STAGE
    TRUE env:STAGE read_by @
    FALSE env:MODE read_by @
    FALSE env:STAGE read_by other.ts
delete process.env.OLD; process.env['NEW'] = config.env.LOCAL
    FALSE env:OLD read_by @
    FALSE env:NEW read_by @
    FALSE env:LOCAL read_by @
const { PORT, HOST: name } = process.env, url = `${process.env.URL} process.env.TEXT`
    TRUE env:PORT read_by @
    TRUE env:HOST read_by @
    TRUE env:URL read_by @
    FALSE env:name read_by @
    FALSE env:TEXT read_by @
const app = express(), users = express.Router(), cache = new Map()
app.post('/login', (req) => req.get('/host', 1))
    TRUE route:POST /login routed_in @
    FALSE route:GET /login routed_in @
    FALSE route:ANY /login routed_in @
    FALSE route:POST /users/login routed_in @
    FALSE route:GET /host routed_in @
cache.get('/key', fallback)
    FALSE route:GET /key routed_in @
users.get('/:id', show)
    TRUE route:GET /users/:id routed_in @
    FALSE route:GET /:id routed_in @
    FALSE route:GET /users/id routed_in @
app.use('/users', users)
app.route('/book')
  .get(read)
    TRUE route:GET /book routed_in @
    FALSE route:PUT /book routed_in @
  .put(write)
    TRUE route:PUT /book routed_in @
=== src/hono.ts
const api = new Hono<{ Bindings: Env }>().basePath('/api')
api.on(['PUT', 'DELETE'], '/posts', (c) => c.get('user'))
    TRUE route:DELETE /api/posts routed_in @
    FALSE route:GET /api/posts routed_in @
    FALSE route:PUT /posts routed_in @
=== app.py
from os import path  # import sys
    TRUE @ imports os
    FALSE @ imports path
    FALSE @ imports sys
os.environ["MODE"] = os.getenv("STAGE", "DEV")
    TRUE env:STAGE read_by @
    FALSE env:MODE read_by @
    FALSE env:DEV read_by @
@app.route("/login", methods=["POST"])
    TRUE route:POST /login routed_in @
    FALSE route:GET /login routed_in @
    FALSE route:POST /api/login routed_in @
def login(): ...
=== main.go
import web "net/http"
    TRUE @ imports net/http
    FALSE @ imports web
os.Setenv("MODE", os.Getenv("STAGE"))
    TRUE env:STAGE read_by @
    FALSE env:MODE read_by @
web.HandleFunc("POST /login", get)
    TRUE route:POST /login routed_in @
    FALSE route:GET /login routed_in @
    FALSE route:ANY /login routed_in @
=== main.rs
use axum::{Router, routing::{get, post}}; // use tokio;
    TRUE @ imports axum
    TRUE @ imports axum::routing::get
    FALSE @ imports axum::get
    FALSE @ imports tokio
env::set_var("MODE", env::var("STAGE")?);
    TRUE env:STAGE read_by @
    FALSE env:MODE read_by @
Router::new().route("/login", post(enter)).route("/", get(home))
    TRUE route:POST /login routed_in @
    FALSE route:GET /login routed_in @
"""


def cases() -> Iterator[tuple[str, Claim, bool]]:
    """The text of a file, a claim about it, and whether that is true."""
    for section in CASES.replace(r"\t", "\t").split("\n=== ")[1:]:
        path, *rows = section.split("\n")
        lines: list[str] = []
        claims = []
        for row in rows:
            if not row.startswith(("    TRUE ", "    FALSE ")):
                lines.append(row)
                continue
            verdict, *words = row.split()
            at = next(at for at, word in enumerate(words) if word in PREDICATES)
            subject, value = " ".join(words[:at]).replace("@", path), " ".join(words[at + 1 :])
            value = path if value == "@" else value
            claims.append((Claim(subject, words[at], value, path, len(lines), len(lines)), verdict))
        yield from (("\n".join(lines), claim, verdict == "TRUE") for claim, verdict in claims)


class OracleTest(unittest.TestCase):
    def test_it_tells_true_claims_from_false_ones(self) -> None:
        for text, claim, is_true in cases():
            with self.subTest(str(claim)), tempfile.TemporaryDirectory() as top:
                file = Path(top, claim.path)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(text)
                self.assertEqual(is_borne_out(claim, Path(top)), is_true)

    def test_every_predicate_has_true_and_false_claims(self) -> None:
        self.assertEqual(
            {(claim.predicate, is_true) for _, claim, is_true in cases()},
            {(predicate, is_true) for predicate in PREDICATES for is_true in (True, False)},
        )
