#[cfg(feature = "more-languages")]
mod more;

use super::Fact;
use crate::code::extract::{self, Patterns};
use crate::model::Claim;

fn facts(path: &str, text: &str) -> Result<Vec<Fact>, String> {
    extract::facts(path, text, &Patterns::default()).map(|facts| facts.all)
}

/// The variables and routes of a file, joined by commas.
fn found(path: &str, text: &str) -> String {
    let claims = facts(path, text).unwrap().into_iter().map(|fact| fact.claim);
    let subjects = claims.map(|claim| claim.subject).filter(|subject| subject != path);
    subjects.collect::<Vec<_>>().join(", ")
}

fn imports(path: &str, text: &str) -> String {
    let claims = facts(path, text).unwrap().into_iter().map(|fact| fact.claim);
    let objects = claims.map(|claim| claim.object).filter(|object| object != path);
    objects.collect::<Vec<_>>().join(", ")
}

#[test]
fn scripts_read_variables_but_writes_and_text_do_not() {
    let text = r#"
        const port = process.env.PORT || process.env['HOST'] || process.env[name]
            || process.env[`A${b}`]
        const { USER, HOME: home, SHELL = 'sh', ...rest } = process.env
        process.env.SET = '1'; delete process.env.GONE; (process.env.CAST as any) = 1
        process.env.hasOwnProperty('x') // process.env.COMMENT
        const text = "process.env.STRING" + Deno.env.get('DENO') + import.meta.env.MODE
        function fake(process) { return process.env.SHADOWED }
    "#;
    assert_eq!(
        found("a.ts", text),
        "env:PORT, env:HOST, env:USER, env:HOME, env:SHELL, env:DENO, env:MODE"
    );
}

#[test]
fn a_parse_error_costs_only_its_own_lines() {
    let text = "import a from 'a'\nconst r = db.raw<Row[]>`${process.env.IN}`\nprocess.env.AFTER";
    assert_eq!(imports("a.ts", text), "a");
    assert!(found("a.ts", text).ends_with("env:AFTER"));
    assert_eq!(imports("a.py", "import a\ntext = \"\"\"\nimport b\n"), "a");
    assert_eq!(imports("a.js", "import 'a'\n/* Not closed.\nimport 'b'\n"), "a");
}

#[test]
fn a_router_may_be_a_field() {
    let go = "package p\nimport \"net/http\"\ntype S struct{ mux *http.ServeMux; sub *chi.Mux }
        func (s *S) r() {\ns.mux.Handle(\"/a\", h)\ns.sub.Handle(\"GET /no\", h)
        s.far.Handle(\"GET /b\", h)\ns.far.Handle(\"/no\", h) }";
    assert_eq!(found("a.go", go), "route:ANY /a, route:GET /b");
    let script = "import express from 'express'\nclass A { app = express(); cache = new Map()
        run() { this.app.get('/a', f); this.cache.get('/no', f); other.app.get('/no', f) } }";
    assert_eq!(found("a.ts", script), "route:GET /a");
}

#[test]
fn next_routes_follow_from_paths_and_exports() {
    for (path, text, routes) in [
        ("app/(shop)/cart/[id]/page.tsx", "export default function P() {}", "route:GET /cart/[id]"),
        (
            "src/app/api/route.ts",
            "export const GET = f, get = g; export { h as PUT }",
            "route:GET /api, route:PUT /api",
        ),
        ("apps/app/src/app/a/route.js", "export async function POST() {}", "route:POST /a"),
        ("pages/api/users/index.js", "export default f", "route:ANY /api/users"),
        ("app/_parts/page.tsx", "export default f", ""),
        ("src/pages/Home.tsx", "export default f", ""),
    ] {
        assert_eq!(found(path, text), routes, "{path}");
    }
}

#[test]
fn manifests_give_their_dependencies() {
    let pom = "<project><properties><v>2</v></properties><dependencies><!-- <a> --><dependency>
        <groupId>g</groupId><artifactId>a</artifactId><version>${v}</version><scope>test</scope>
        </dependency></dependencies><modules><module>core</module></modules></project>";
    let project = r#"<Project><ItemGroup><PackageReference Include="A" Version="1" />
        <PackageReference Include="B"><Version>2</Version></PackageReference>
        <ProjectReference Include="..\C\C.csproj" /></ItemGroup></Project>"#;
    let gems = "gem 'a', '~> 1', '< 3', require: false\ngroup :development, :test do\ngem \"b\" # x
        end\n# gem 'no'\ngem 'c', group: :ci, require: 'c/d'\ngem 'e', groups: [:x, :y]";
    let catalog =
        "[versions]\nv = '3'\n[libraries]\na = 'g:a:1'\nb = { module = 'g:b', version.ref = 'v' }";
    let compose =
        "x: &b\n  image: app:1\nservices:\n  web:\n    <<: *b\n    ports: !override ['8']";
    let recipe =
        "FROM x\nRUN echo $((1<<bits)) \\\n\n  expose 9\nRUN <<-'END'\nEXPOSE 7 \\\nEND\nEXPOSE 3";
    for (path, text, expected) in [
        ("pom.xml", pom, "g:a 2 (test), core"),
        (
            "build.gradle",
            "implementation 'g:a:1'\n/*\napi 'g:no'\n*/\ntestImplementation(\"g:b\")",
            "g:a 1, g:b (testImplementation)",
        ),
        ("settings.gradle.kts", "include(\":a\", \"b:c\")\nincludeBuild(\"no\")", "a, b:c"),
        ("gradle/libs.versions.toml", catalog, "g:a 1, g:b 3"),
        ("a.csproj", project, "A 1, B 2, ../C/C.csproj (project)"),
        ("Gemfile", gems, "a ~> 1, < 3, b (development, test), c (ci), e (x, y)"),
        (
            "composer.json",
            r#"{"require-dev": {"a/b": "^1"}, "scripts": {"t": ["x"]}}"#,
            "a/b ^1 (dev), x",
        ),
        ("requirements/base.txt", "httpx [http2] >=2", "httpx[http2] >=2"),
        ("compose.yaml", compose, "app:1, 8"),
        ("Dockerfile", recipe, "x, 3"),
    ] {
        assert_eq!(imports(path, text), expected, "{path}");
    }
    assert!(facts("pom.xml", &"<a>".repeat(100_000)).is_err());
}

#[test]
fn scripts_import_in_every_way() {
    let text = "import a from 'a'\nimport 'b'\nexport * from './c'\nrequire('d'); import('e'); \
        require(f)\nexport default 'g'";
    assert_eq!(imports("a.js", text), "a, b, ./c, d, e");
}

#[test]
fn express_routes_need_an_app_and_take_their_mount() {
    let text = r#"
        const express = require('express'), { Router } = require('express')
        const app = module.exports = express(), api = Router(), lost = express.Router()
        app.get('env'); app.get('/setting'); map.get('/x', 1); request(app).get('/', done)
        app.post('/login', login).all('/any', any)
        api.get('/', list); api.route('/:id').put(save).delete(drop)
        lost.get('/lost', lost)
        app.use('/api', api); app.use(prefix, lost)
        function other(app) { app.get('/shadowed', handler) }
    "#;
    let expected = "route:ANY /any, route:POST /login, route:DELETE /api/:id, route:PUT \
        /api/:id, route:GET /api";
    assert_eq!(sorted(&found("a.js", text)), sorted(expected));
}

fn sorted(list: &str) -> Vec<&str> {
    let mut items: Vec<&str> = list.split(", ").collect();
    items.sort_unstable();
    items
}

#[test]
fn hono_routes_take_their_base_path() {
    let text = r#"
        import { Hono } from 'hono'
        const app = new Hono<Env>().basePath('/v1'), books = new Hono(),
            vague = new Hono().basePath(base)
        books.get('/:id', show)
        app.route('/books', books)
        books.get('/late', show); vague.get('/vague', show)
        app.on(['PUT'], '/cache', put)
    "#;
    assert_eq!(found("a.ts", text), "route:GET /v1/books/:id, route:PUT /v1/cache");
    assert_eq!(found("a.js", "const a = b.use(), b = a.use(); a.get('/', h)"), "");
}

#[test]
fn python_yields_variables_imports_and_prefixed_routes() {
    let text = r#"
import os, a.b as c
from os import environ
from . import sibling
from flask import Flask, Blueprint
import fastapi
"""os.getenv("DOC")"""
os.environ["SET"] = os.environ["ONE"]
del os.environ["GONE"], environ["TOO"]
environ.get("TWO"); os.getenv(f"A{b}")
if "THREE" in os.environ: pass
shop = Blueprint("shop", __name__, url_prefix="/shop")
app, vague = fastapi.FastAPI(), Blueprint("vague", __name__, url_prefix=where)
api = fastapi.FastAPI()
items = fastapi.APIRouter(prefix="/items")
@shop.route("/cart", methods=["POST"])
@shop.route("/")
@items.get("")
@vague.get("/vague")
@mock.patch("/x")
def view(): pass
api.include_router(items, prefix="/v2")
"#;
    assert_eq!(imports("a.py", text), "os, a.b, .sibling, flask, fastapi");
    let expected =
        "env:ONE, env:TWO, env:THREE, route:POST /shop/cart, route:GET /shop/, route:GET /v2/items";
    assert_eq!(found("a.py", text), expected);
}

#[test]
fn rust_yields_variables_imports_and_nested_routes() {
    let text = r#"
        use std::{collections::HashMap, env};
        use axum::{Router, routing::get};
        fn main() {
            env::var("ONE"); env::set_var("SET", "1"); other::var("NO"); // env::var("COMMENT")
            let version = env!("TWO");
            let app = Router::new().route("/", get(home).post(add));
            let app = app.nest("/users", users()).nest("/odd", wrap(odd()));
            mail.route("/no", get(home));
        }
        fn users() -> Router {
            Router::<State>::new().route("/{id}", axum::routing::delete(remove))
        }
        fn odd() -> Router { Router::new().route("/hidden", get(home)) }
    "#;
    assert_eq!(imports("a.rs", text), "std::collections, std::env, axum, axum::routing::get");
    assert_eq!(
        found("a.rs", text),
        "env:ONE, env:TWO, route:GET /, route:POST /, route:DELETE /users/{id}"
    );
}

#[test]
fn go_yields_variables_imports_and_routes() {
    let text = r#"package main
        import ("os"; web "net/http")
        func main() {
            os.Getenv("ONE"); os.Setenv("SET", "1") // os.Getenv("COMMENT")
            mux, inner := web.NewServeMux(), web.NewServeMux()
            mux.HandleFunc("GET /items/{id}", show)
            inner.HandleFunc("/stripped", show); bus.Handle("/topic", show)
            web.Handle(`/api/`, web.StripPrefix("/api", logged(inner)))
        }
    "#;
    assert_eq!(imports("a.go", text), "os, net/http");
    assert_eq!(found("a.go", text), "env:ONE, route:GET /items/{id}, route:ANY /api/");
}

#[test]
fn a_fact_comes_once_with_its_first_line() {
    let facts = facts("a.js", "\nprocess.env.A\nprocess.env.A").unwrap();
    assert_eq!(
        facts,
        [Fact { claim: Claim::new("env:A", "read_by", "a.js").unwrap(), start: 2, end: 2 }]
    );
}

#[test]
fn broken_code_names_its_line_and_deep_code_is_read() {
    let read = extract::facts("a.py", "import os\ndef (:\n", &Patterns::default()).unwrap();
    assert_eq!((read.all.len(), read.unread), (1, Some((2, "def (:".into()))));
    let deep = format!("{}require('a'){}", "[".repeat(20_000), "]".repeat(20_000));
    assert_eq!(imports("a.js", &deep), "a");
}

#[test]
fn a_document_has_front_matter_only_at_its_top() {
    let text = "---\n---\n---\n# Comment\ntitle: x\n---\n# One\n\n---\n## Two\n\n---\n## Three\n";
    assert_eq!(imports("README.md", text), "One, Two, Three");
}
