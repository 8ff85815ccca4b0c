"""What source code states, for the oracle. Python is parsed, and the rest get patterns."""

import ast
import re
from collections.abc import Iterator
from itertools import permutations

from oracle_files import Statement, line_at

VERBS = "get|post|put|patch|delete|head|options|trace"
COMMENT = r"(?<!:)//[^\n]*|/\*.*?\*/"
QUOTED = r'"(?:\\.|[^"\\\n])*"'
SCRIPT_STRING = (
    rf"{QUOTED}|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`"
    r"|(?:(?<=[(,=:\[!])|(?<=[(,=:&|] ))/(?![/*>])(?:\\.|\[[^\]\n]*\]|[^/\\\n])+/"
)
GO_STRING = rf"{QUOTED}|`[^`]*`|'(?:\\.|[^'\\])'"
RUST_STRING = r"""\br(?P<hashes>#*)".*?"(?P=hashes)|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'"""
# In a pattern over `Source.code`: one string, and one string or a list of them.
STRING = r'"~*"'
STRINGS = rf"{STRING}|\[[^\]]*\]"


class Source:
    """A file whose `code` has blank comments and `"~~~"` for strings, at the same offsets."""

    def __init__(self, path: str, text: str, strings: str) -> None:
        self.path, self.text = path, text
        self.code = re.sub(f"(?P<comment>{COMMENT})|{strings}", self.hidden, text, flags=re.DOTALL)
        self.partner: dict[int, int] = {}
        opened = []
        for bracket in self.find(r"[][(){}]"):
            if bracket[0] in "([{":
                opened.append(bracket.start())
            elif opened:
                start = opened.pop()
                self.partner |= {start: bracket.start(), bracket.start(): start}

    @staticmethod
    def hidden(found: re.Match[str]) -> str:
        if found["comment"]:
            return " " * len(found[0])
        # What a template interpolates is code.
        pieces = re.split(r"(\$\{[^{}`]*\})" if found[0][0] == "`" else r"(?!)", found[0][1:-1])
        kept = (piece if at % 2 else "~" * len(piece) for at, piece in enumerate(pieces))
        return f'"{"".join(kept)}"'

    def find(self, pattern: str) -> Iterator[re.Match[str]]:
        return re.finditer(pattern, self.code)

    def strings(self, found: re.Match[str], group: int) -> list[str]:
        """The values of the strings within a group."""
        within = re.compile(STRING).finditer(self.code, *found.span(group)) if found[group] else ()
        return [self.text[string.start() + 1 : string.end() - 1] for string in within]

    def line(self, offset: int) -> int:
        return line_at(self.text, offset)

    def imports(self, pattern: str) -> Iterator[Statement]:
        for found in self.find(pattern):
            for module in self.strings(found, 1):
                yield self.path, "imports", module, self.line(found.start(1))

    def reads(self, pattern: str) -> Iterator[Statement]:
        for found in self.find(pattern):
            for name in self.strings(found, 1) or [found[1]]:
                yield f"env:{name}", "read_by", self.path, self.line(found.start(1))


def route(path: str, verb: str, prefix: str, ending: str, line: int) -> Statement:
    method = "ANY" if verb == "all" else verb.upper()
    return f"route:{method} {prefix}{ending}", "routed_in", path, line


def possible_prefixes(given: list[str]) -> set[str]:
    """Up to three of a file's prefixes in a row. Which of them a route has is not worked out."""
    parts = [prefix.rstrip("/") for prefix in given]
    return {"".join(row) for length in range(4) for row in permutations(parts, length)}


def script(path: str, text: str) -> Iterator[Statement]:
    source = Source(path, text, SCRIPT_STRING)
    yield from source.imports(rf"(?<![.\w])(?:from|import|(?:import|require)\s*\()\s*({STRING})")
    environment = r"\b(?:process|Bun|import\.meta)\.env"
    # A name that is deleted, assigned to or called is not read.
    start, end = rf"(?<!delete ){environment}", r"(?!\s*=[^=]|\()"
    yield from source.reads(rf"{start}\??\.(\w+)\b{end}")
    yield from source.reads(rf"{start}\[({STRING})\]{end}")
    yield from source.reads(rf"\bDeno\.env\.get\(\s*({STRING})")
    yield from source.reads(rf"[{{,]\s*(\w+)(?=[^{{}}]*\}}\s*=\s*{environment}\b(?![.\[]))")
    yield from ScriptRoutes(source).statements()


class ScriptRoutes:
    """Follows each route of Express or Hono to its router, and that to where it is mounted."""

    def __init__(self, source: Source) -> None:
        self.source, self.code = source, source.code
        self.mounts: dict[int, list[tuple[int, str]]] = {}
        for call in source.find(rf"\.(?:use|route)(\()\s*(?:({STRING})\s*,)?"):
            prefix = "".join(source.strings(call, 2)).rstrip("/")
            for end in self.argument_ends(call.start(1)):
                if child := self.router(end):
                    self.mounts.setdefault(child[0], []).append((call.start(), prefix))

    def statements(self) -> Iterator[Statement]:
        source = self.source
        for call in source.find(rf"\.({VERBS}|all)(?:<[^()]*>)?\(\s*({STRINGS})\s*,"):
            yield from self.routes(call.start(), [call[1]], source.strings(call, 2), call.start(2))
        for call in source.find(rf"\.on\(\s*({STRINGS})\s*,\s*({STRINGS})\s*,"):
            verbs, endings = source.strings(call, 1), source.strings(call, 2)
            yield from self.routes(call.start(), verbs, endings, call.start(2))
        for call in source.find(rf"\.route\(\s*({STRING})\s*\)"):
            at = call.end()
            while link := re.compile(rf"\s*\.({VERBS}|all)\(").match(self.code, at):
                yield from self.routes(
                    call.start(), [link[1]], source.strings(call, 1), link.start(1)
                )
                at = source.partner.get(link.end() - 1, link.end()) + 1

    def routes(
        self, dot: int, verbs: list[str], endings: list[str], cited: int
    ) -> Iterator[Statement]:
        for prefix in self.prefixes(dot):
            for ending in endings:
                own = "" if prefix and ending == "/" else ending
                for verb in verbs:
                    yield route(self.source.path, verb, prefix, own, self.source.line(cited))

    def prefixes(self, end: int, seen: tuple[int, ...] = ()) -> list[str]:
        """The prefixes of the expression that ends here. It has none if it is no router."""
        router = self.router(end)
        if not router or router[0] in seen:
            return []
        origin, base = router
        if origin not in self.mounts:
            return [base]
        return [
            outer + prefix + base
            for parent, prefix in self.mounts[origin]
            for outer in self.prefixes(parent, (*seen, origin))
        ]

    def router(self, end: int) -> tuple[int, str] | None:
        """Where the router that this expression gives was made, and its base path."""
        before = self.code[:end].rstrip()
        if not before.endswith(")"):
            name = re.search(r"(?<![.\w])\w+$", before[-80:])
            value = name and self.value_end(name[0], len(before) - len(name[0]))
            return self.router(value) if value else None
        opening = self.source.partner.get(len(before) - 1, 0)
        head = self.code[:opening]
        if re.search(r"(\bnew Hono(<([^()]|\(\))*>)?|\bexpress|\bRouter)$", head[-400:]):
            return opening, ""
        method = re.search(r"\.(\w+)(<[^()]*>)?$", head[-200:])
        inner = method and self.router(opening - len(method[0]))
        if method and inner and method[1] == "basePath":
            base = self.source.text[opening + 1 : len(before) - 1].strip("'\"` \n")
            return inner[0], inner[1] + base.rstrip("/")
        return inner or None

    def value_end(self, name: str, use: int) -> int | None:
        """The end of the value that the name was last given in a block around its use."""
        assignment = re.compile(rf"(?<![.\w]){name}\s*(?::[^=\n,()]+)?=\s*(?:[\w.]+ = )*(?![=>])")
        earlier = list(assignment.finditer(self.code, 0, use))
        # A name that is declared without a value gets it in another block, such as a test's setup.
        bare = re.compile(rf"\b(let|var) {name}\b[^=\n]*\n").finditer(self.code, 0, use)
        is_late = any(self.is_visible(it.start(), use) for it in bare)
        visible = [it for it in earlier if self.is_visible(it.start(), use)]
        for found in reversed(visible or (earlier if is_late else [])):
            at = found.end()
            link = re.compile(r"(?:new )?[\w.]+(?:<(?:[^()]|\(\))*?>(?=\())?|\s*\.\w+|\(")
            while step := link.match(self.code, at):
                at = self.source.partner.get(at, at) + 1 if step[0] == "(" else step.end()
            if at < use:
                return at
        return None

    def is_visible(self, declaration: int, use: int) -> bool:
        brackets = self.source.partner.items()
        return not any(start < declaration < end < use for start, end in brackets)

    def argument_ends(self, opening: int) -> Iterator[int]:
        at, closing = opening + 1, self.source.partner.get(opening, opening)
        while at <= closing:
            if at == closing or self.code[at] == ",":
                yield at
            at = max(at, self.source.partner.get(at, at)) + 1


def go(path: str, text: str) -> Iterator[Statement]:
    source = Source(path, text, GO_STRING)
    for block in source.find(rf"\bimport\s*(\([^)]*\)|[\w.]*\s*{STRING})"):
        for found in re.compile(f"({STRING})").finditer(source.code, *block.span(1)):
            yield path, "imports", source.strings(found, 1)[0], source.line(found.start())
    yield from source.reads(rf"\b(?:os|syscall)\.(?:Getenv|LookupEnv)\(\s*({STRING})")
    for call in source.find(rf"\.Handle(?:Func)?\(\s*({STRING})\s*,"):
        verb, _, ending = source.strings(call, 1)[0].rpartition(" ")
        yield route(path, verb.strip() or "all", "", ending, source.line(call.start(1)))


def rust(path: str, text: str) -> Iterator[Statement]:
    source = Source(path, text, RUST_STRING)
    for found in source.find(r"\b(?:use|extern crate)\s+([^;]+);"):
        for module in used_modules(re.sub(r"\s+as\s+\w+|\s", "", found[1])):
            yield path, "imports", module, source.line(found.start())
    yield from source.reads(rf"\b(?:env::var|env::var_os|env!|option_env!)\(\s*({STRING})")
    nests = source.find(rf"\.nest(?:_service)?\(\s*({STRING})")
    prefixes = possible_prefixes([source.strings(call, 1)[0] for call in nests])
    for call in source.find(rf"\.route(\()\s*({STRING})\s*,"):
        handlers = source.code[call.end() : source.partner[call.start(1)]]
        ending = source.strings(call, 2)[0]
        for verb in re.findall(rf"\b({VERBS}|any)(?:_service)?\(", handlers):
            for prefix in prefixes:
                own = "" if prefix and ending == "/" else ending
                yield route(path, verb, prefix, own, source.line(call.start(2)))


def used_modules(tree: str) -> Iterator[str]:
    """The paths of a `use` tree without spaces, each up to its first type."""
    while group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        items = ",".join(group[1] + item for item in group[2].split(",") if item)
        tree = tree[: group.start()] + items + tree[group.end() :]
    for item in tree.split(","):
        yield re.sub(r"::([A-Z*].*|self)$", "", item).removeprefix("::")


def python(path: str, text: str) -> Iterator[Statement]:
    nodes = list(ast.walk(ast.parse(text)))
    prefixes = possible_prefixes([prefix for node in nodes for prefix in given_prefixes(node)])
    for node in nodes:
        match node:
            case ast.Import(names):
                yield from ((path, "imports", alias.name, node.lineno) for alias in names)
            case ast.ImportFrom(module, names, level):
                for name in [module] if module else [alias.name for alias in names]:
                    yield path, "imports", "." * level + name, node.lineno
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                for call in node.decorator_list:
                    for verb, ending in decorated_routes(call):
                        yield from (route(path, verb, it, ending, call.lineno) for it in prefixes)
            case (
                ast.Call(owner, [ast.Constant(str(name)), *_])
                | ast.Subscript(owner, ast.Constant(str(name)), ast.Load())
                | ast.Compare(ast.Constant(str(name)), [ast.In() | ast.NotIn()], [owner])
            ) if re.fullmatch(r"(os\.)?(getenv|environ(\.get)?)", ast.unparse(owner)):
                yield f"env:{name}", "read_by", path, node.lineno


def given_prefixes(node: ast.AST) -> list[str]:
    match node:
        case ast.keyword("prefix" | "url_prefix", ast.Constant(str(prefix))):
            return [prefix]
        case ast.Call(ast.Attribute(attr="mount"), [ast.Constant(str(prefix)), *_]):
            return [prefix]
    return []


def decorated_routes(call: ast.expr) -> Iterator[tuple[str, str]]:
    if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Attribute):
        return
    named = {keyword.arg: keyword.value for keyword in call.keywords}
    verbs = [call.func.attr]
    if verbs[0] in ("route", "api_route"):
        listed = ast.walk(named.get("methods", ast.Constant("get")))
        verbs = [str(item.value).lower() for item in listed if isinstance(item, ast.Constant)]
    ending = call.args[0] if call.args else named.get("path")
    if isinstance(ending, ast.Constant):
        yield from ((verb, str(ending.value)) for verb in verbs if re.fullmatch(VERBS, verb))
