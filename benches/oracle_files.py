"""What manifests, build files and documents state, for the oracle."""

import json
import re
import tomllib
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import yaml
from markdown_it import MarkdownIt

# A subject, a predicate, an object and a place. The place is a line number or, where the parser
# gives none, a text that the cited lines must hold.
Statement = tuple[str, str, str, int | str]


def dependency(path: str, name: str, version: str, role: str, place: int | str) -> Statement:
    parts = (name, version, role and f"({role})")
    return path, "depends_on", " ".join(filter(None, parts)), place


def members(path: str, patterns: list[str]) -> Iterator[Statement]:
    for pattern in patterns:
        if not pattern.startswith("!"):
            yield path, "has_workspace_member", pattern, pattern


def package_json(path: str, text: str) -> Iterator[Statement]:
    package = json.loads(text)
    for role in ("", "dev", "peer", "optional"):
        table = f"{role}Dependencies" if role else "dependencies"
        for name, version in package.get(table, {}).items():
            yield dependency(path, name, version, role, f'"{name}"')
    for name, command in package.get("scripts", {}).items():
        yield f"script:{path}#{name}", "runs_command", command, f'"{name}"'
    programs = package.get("bin", {})
    entries = [(field, package.get(field)) for field in ("main", "module", "bin")]
    for name, entry in entries + (list(programs.items()) if isinstance(programs, dict) else []):
        if isinstance(entry, str):
            yield path, "has_entry_point", entry, f'"{name}"'
    spaces = package.get("workspaces", [])
    yield from members(path, spaces if isinstance(spaces, list) else spaces.get("packages", []))


def cargo(path: str, text: str) -> Iterator[Statement]:
    manifest = tomllib.loads(text)
    workspace = manifest.get("workspace", {})
    tables = {"": manifest, "for the workspace": workspace, **manifest.get("target", {})}
    for condition, table in tables.items():
        for role in ("", "dev", "build"):
            for key, given in table.get(f"{role}-dependencies".lstrip("-"), {}).items():
                fields = {"version": given} if isinstance(given, str) else given
                flags = [flag for flag in ("optional", "workspace") if fields.get(flag)]
                roles = ", ".join(filter(None, [role, *flags, condition]))
                name = fields.get("package", key)
                yield dependency(path, name, fields.get("version", ""), roles, key)
    for target in [*manifest.get("bin", []), manifest.get("lib", {})]:
        if "path" in target:
            yield path, "has_entry_point", target["path"], target["path"]
    yield from members(path, workspace.get("members", []))


def requirement(path: str, text: str, role: str, place: int | str) -> Iterator[Statement]:
    if named := re.fullmatch(r"(\w[\w.-]*(?:\[.*?\])?)\s*([=<>~!;@(].*)?", text.strip()):
        yield dependency(path, named[1], named[2] or "", role, place)


def pyproject(path: str, text: str) -> Iterator[Statement]:
    manifest = tomllib.loads(text)
    project, tools = manifest.get("project", {}), manifest.get("tool", {})
    poetry = tools.get("poetry", {})
    lists = {"": project.get("dependencies", [])}
    lists["build"] = manifest.get("build-system", {}).get("requires", [])
    lists |= {f"extra {name}": it for name, it in project.get("optional-dependencies", {}).items()}
    lists |= {f"group {name}": it for name, it in manifest.get("dependency-groups", {}).items()}
    for role, items in lists.items():
        for item in items:
            if isinstance(item, str):
                yield from requirement(path, item, role, item.partition(";")[0])

    tables = {"": poetry.get("dependencies", {}), "dev": poetry.get("dev-dependencies", {})}
    for name, group in poetry.get("group", {}).items():
        tables[f"group {name}"] = group.get("dependencies", {})
    for role, table in tables.items():
        for name, given in table.items():
            fields: dict[str, Any] = given if isinstance(given, dict) else {}
            version = given if isinstance(given, str) else fields.get("version", "")
            remark = "optional" if fields.get("optional") else role
            yield dependency(path, name, version, remark, name)

    for owner, field in ((project, "scripts"), (project, "gui-scripts"), (poetry, "scripts")):
        for name, entry in owner.get(field, {}).items():
            yield f"script:{path}#{name}", "has_entry_point", str(entry), name
    yield from members(path, tools.get("uv", {}).get("workspace", {}).get("members", []))


def logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line with its number, joined to the next where it ends in a backslash."""
    for line in re.finditer(r"^(?:.*\\\n)*.*", text, re.MULTILINE):
        yield line_at(text, line.start()), re.sub(r"\s*\\\n\s*", " ", line[0])


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def requirements(path: str, text: str) -> Iterator[Statement]:
    for number, line in logical_lines(text):
        yield from requirement(path, re.sub(r"\s(#|--).*", "", line), "", number)


def go_module(path: str, text: str) -> Iterator[Statement]:
    directives = r"^(require|use)\b\s*(\([\s\S]*?^\)|.*)"
    for directive in re.finditer(directives, text, re.MULTILINE):
        first = line_at(text, directive.start(2))
        for number, line in enumerate(directive[2].strip("()").split("\n"), first):
            entry, _, comment = line.replace('"', "").partition("//")
            match directive[1], entry.split():
                case "require", [module, version]:
                    role = "indirect" if comment.strip().startswith("indirect") else ""
                    yield dependency(path, module, version, role, number)
                case "use", [directory]:
                    yield path, "has_workspace_member", directory, number


def recipes(path: str, text: str, header: str, indent: str) -> Iterator[Statement]:
    lines = [(at, line) for at, line in logical_lines(text) if line.strip()[:1] not in ("", "#")]
    for position, (number, line) in enumerate(lines):
        if rule := re.fullmatch(header, line):
            commands = [rule["command"]] if rule.groupdict().get("command") else []
            for _, later in lines[position + 1 :]:
                if not re.match(indent, later):
                    break
                commands.append(later)
            margin = re.split(r"\S", "".join(commands))[0]
            recipe = "\n".join(command.removeprefix(margin) for command in commands)
            for target in rule["targets"].split():
                yield path, "has_target", target, number
                yield f"target:{path}#{target}", "runs_command", recipe, number


def blanked(pattern: str, text: str) -> str:
    """The text without the pattern's matches, with every line still at its number."""
    return re.sub(pattern, lambda found: "\n" * found[0].count("\n"), text)


def makefile(path: str, text: str) -> Iterator[Statement]:
    header = r"(?P<targets>\w[\w./+ -]*):[^=;#]*(?:;\s*(?P<command>.*)|#.*)?"
    return recipes(path, blanked(r"(?ms)^define\b.*?^endef", text), header, "\t")


def justfile(path: str, text: str) -> Iterator[Statement]:
    header = r"""@?(?P<targets>[\w-]+)(?:[^:'"]|'.*?'|".*?")*:(?!=).*"""
    return recipes(path, blanked(r"(?s)('''|\"\"\"|```).*?\1", text), header, r"\s")


def dockerfile(path: str, text: str) -> Iterator[Statement]:
    stages = {"scratch"}
    heredocs = r"""(?ms)<<-?['"]?(\w+).*?^\s*\1$"""
    for number, line in logical_lines(blanked(heredocs, text)):
        words = [word for word in line.partition(" #")[0].split() if not word.startswith("--")]
        rest = re.sub(r"^\s*\S+\s*", "", line)
        match [word.upper() for word in words[:1]] + words[1:]:
            case ["FROM", image, *naming]:
                if image.lower() not in stages:
                    yield path, "uses_image", image, number
                for stage in naming[1:]:
                    stages.add(stage.lower())
                    yield path, "has_target", stage, number
            case ["EXPOSE", *ports]:
                yield from ((path, "exposes_port", port, number) for port in ports)
            case ["ENTRYPOINT", *_]:
                yield path, "has_entry_point", rest, number
            case ["CMD", *_]:
                yield path, "runs_command", f"CMD {rest}", number


def markdown(path: str, text: str) -> Iterator[Statement]:
    tokens = MarkdownIt().parse(blanked(r"(?s)\A---\n.*?\n---\n", text))
    for opening, content in pairwise(tokens):
        if opening.type == "heading_open" and opening.map:
            parts = (part for part in content.children or [] if part.type != "html_inline")
            title = "".join(" " if part.type.endswith("break") else part.content for part in parts)
            yield path, "has_section", title, opening.map[0] + 1


def select(node: yaml.Node | None, route: str) -> Iterator[yaml.Node]:
    """The nodes at a route such as `steps/*/run`, where `*` is any item or value."""
    step, _, rest = route.partition("/")
    if node and not step:
        yield node
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            if step in ("*", key.value):
                yield from select(value, rest)
    elif isinstance(node, yaml.SequenceNode) and step == "*":
        for item in node.value:
            yield from select(item, rest)


def scalars(subject: str, node: yaml.Node | None, **routes: str) -> Iterator[Statement]:
    """Each keyword is a predicate, with the routes at which its objects stand."""
    for predicate, several in routes.items():
        for found in (found for route in several.split() for found in select(node, route)):
            if isinstance(found, yaml.ScalarNode):
                yield subject, predicate, found.value, found.start_mark.line + 1


def entries(text: str, route: str) -> Iterator[tuple[str, int, yaml.Node]]:
    for table in select(yaml.compose(text), route):
        for key, value in table.value:
            yield key.value, key.start_mark.line + 1, value


def pnpm_workspace(path: str, text: str) -> Iterator[Statement]:
    return members(path, yaml.safe_load(text).get("packages", []))


def github_workflow(path: str, text: str) -> Iterator[Statement]:
    for name, number, job in entries(text, "jobs"):
        yield path, "has_target", name, number
        yield from scalars(
            f"job:{path}#{name}",
            job,
            runs_command="steps/*/run",
            depends_on="uses steps/*/uses",
            uses_image="container container/image services/* services/*/image",
        )


def gitlab_pipeline(path: str, text: str) -> Iterator[Statement]:
    images = "image image/name default/image default/image/name"
    yield from scalars(path, yaml.compose(text), uses_image=images)
    reserved = r"\..*|cache|default|image|include|services|stages|variables|workflow"
    for name, number, job in entries(text, ""):
        if isinstance(job, yaml.MappingNode) and not re.fullmatch(reserved, name):
            yield path, "has_target", name, number
            scripts = ("before_script", "script", "after_script")
            yield from scalars(
                f"job:{path}#{name}",
                job,
                runs_command=" ".join(f"{field} {field}/*" for field in scripts),
                uses_image="image image/name services/* services/*/name",
            )


def compose(path: str, text: str) -> Iterator[Statement]:
    commands = {"runs_command": "command", "has_entry_point": "entrypoint"}
    for name, _, service in entries(text, "services"):
        subject = f"service:{path}#{name}"
        ports = "ports/* expose/*"
        yield from scalars(subject, service, uses_image="image", exposes_port=ports, **commands)
        for predicate, field in commands.items():
            for node in select(service, field):
                if isinstance(node, yaml.SequenceNode):
                    words = json.dumps([word.value for word in node.value], separators=(",", ":"))
                    yield subject, predicate, words, node.start_mark.line + 1
        for node in select(service, "ports/*"):
            if isinstance(node, yaml.MappingNode):
                port = {key.value: value.value for key, value in node.value}
                short = "{published}:{target}/{protocol}".format_map(
                    {"published": "", "protocol": ""} | port
                )
                yield subject, "exposes_port", short.strip(":/"), node.start_mark.line + 1
