"""How each harness is pointed at the mock, started, and asked for each of its tools.

Each home holds the trust that `setup` tells a user to give. Each command line allows the shell,
edits and subagents, which a user would do at a prompt, and never a tool of `git lore`.
"""

import json
from abc import ABC, abstractmethod
from pathlib import Path

from mock_model import TASK
from wires import Call, Json, Step


def write(path: Path, content: str | Json) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


class Harness(ABC):
    title: str
    # What `setup` calls it, and what `sessions` does.
    name: str
    source: str
    package: str
    # Its command, and the file for that below node_modules.
    command: str
    program: str
    # Below the home directory.
    transcripts: str
    # A count of tokens at which it compacts.
    full = 990_000

    @abstractmethod
    def configure(self, home: Path, project: Path, url: str) -> dict[str, str]:
        """Writes the user's settings, and gives the variables."""

    @abstractmethod
    def arguments(self, prompt: str, resume: bool) -> list[str]: ...

    @abstractmethod
    def shell(self, command: str) -> Call: ...

    def read(self, file: Path) -> Call:
        return self.shell(f"sed -n 1,200p {file}")

    @abstractmethod
    def edit(self, file: Path, old: str, new: str) -> Call: ...

    @abstractmethod
    def lore(self, tool: str, arguments: Json) -> Call: ...

    def load(self, *tools: str) -> list[Step]:
        """What must come before these tools of the server can be called."""
        return []

    @abstractmethod
    def delegate(self) -> list[Step]:
        """Gives a subagent its task, and waits for it."""

    def report(self) -> Step:
        """How a subagent ends."""
        return "Two ledgers."


class ClaudeCode(Harness):
    title = "Claude Code"
    name = source = "claude-code"
    package = "@anthropic-ai/claude-code"
    command = "claude"
    program = "@anthropic-ai/claude-code-linux-*/claude"
    transcripts = ".claude/projects/**/*.jsonl"

    def configure(self, home: Path, project: Path, url: str) -> dict[str, str]:
        trust = {"hasTrustDialogAccepted": True, "enabledMcpjsonServers": ["lore"]}
        write(
            home / ".claude.json",
            {"hasCompletedOnboarding": True, "projects": {str(project): trust}},
        )
        quiet = """CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC DISABLE_TELEMETRY DISABLE_AUTOUPDATER
            DISABLE_ERROR_REPORTING CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL"""
        return {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "dummy",
            # It turns this off for any service but its own.
            "ENABLE_TOOL_SEARCH": "true",
            **dict.fromkeys(quiet.split(), "1"),
        }

    def arguments(self, prompt: str, resume: bool) -> list[str]:
        allowed = ["--permission-mode", "manual", "--allowedTools", "Bash,Edit,Agent"]
        return ["-p", prompt, *allowed, *(["-c"] if resume else [])]

    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def read(self, file: Path) -> Call:
        return Call("Read", {"file_path": str(file)})

    def edit(self, file: Path, old: str, new: str) -> Call:
        return Call("Edit", {"file_path": str(file), "old_string": old, "new_string": new})

    def lore(self, tool: str, arguments: Json) -> Call:
        return Call(f"mcp__lore__{tool}", arguments)

    def load(self, *tools: str) -> list[Step]:
        names = ",".join(f"mcp__lore__{tool}" for tool in tools)
        return [Call("ToolSearch", {"query": f"select:{names}"})]

    def delegate(self) -> list[Step]:
        return [Call("Agent", {"description": "Count", "prompt": TASK, "run_in_background": False})]


class Codex(Harness):
    title = "Codex"
    name = source = command = "codex"
    package = "@openai/codex"
    program = "@openai/codex-linux-*/vendor/*/bin/codex"
    transcripts = ".codex/sessions/**/*.jsonl"

    def configure(self, home: Path, project: Path, url: str) -> dict[str, str]:
        settings = f"""
            model_provider = "mock"
            check_for_update_on_startup = false
            web_search = "disabled"
            analytics.enabled = false
            feedback.enabled = false
            otel = {{ exporter = "none", trace_exporter = "none", metrics_exporter = "none" }}
            features = {{ plugins = false, apps = false }}
            projects."{project}".trust_level = "trusted"
            [model_providers.mock]
            name = "mock"
            base_url = "{url}/v1"
            env_key = "MOCK_KEY"
            wire_api = "responses"
        """
        write(home / ".codex/config.toml", settings)
        return {"MOCK_KEY": "dummy"}

    def arguments(self, prompt: str, resume: bool) -> list[str]:
        # A user trusts each hook in `/hooks`, which automation cannot open.
        allowed = ["--dangerously-bypass-hook-trust", "--sandbox", "workspace-write"]
        return ["exec", *allowed, *(["resume", "--last"] if resume else []), prompt]

    def script(self, tool: str, argument: Json | str) -> Call:
        return Call("exec", f"text(await tools.{tool}({json.dumps(argument)}))")

    def shell(self, command: str) -> Call:
        return self.script("exec_command", {"cmd": command})

    def edit(self, file: Path, old: str, new: str) -> Call:
        patch = f"*** Begin Patch\n*** Update File: {file}\n@@\n-{old}\n+{new}\n*** End Patch"
        return self.script("apply_patch", patch)

    def lore(self, tool: str, arguments: Json) -> Call:
        return self.script(f"mcp__lore__{tool}", arguments)

    def delegate(self) -> list[Step]:
        task = {"task_name": "count", "message": TASK, "fork_turns": "none"}
        return [
            Call("spawn_agent", task, "collaboration"),
            Call("wait_agent", {"timeout_ms": 60_000}, "collaboration"),
        ]


class Gemini(Harness):
    title = "Gemini CLI"
    name = source = command = "gemini"
    package = "@google/gemini-cli"
    program = "@google/gemini-cli/bundle/gemini.js"
    transcripts = ".gemini/tmp/*/chats/**/*.jsonl"

    def configure(self, home: Path, project: Path, url: str) -> dict[str, str]:
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        write(home / ".gemini/settings.json", settings)
        write(home / ".gemini/trustedFolders.json", {str(project): "TRUST_FOLDER"})
        return {
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": "dummy",
            # It would start itself a second time, with a larger heap.
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }

    def arguments(self, prompt: str, resume: bool) -> list[str]:
        allowed = ["--allowed-tools", "run_shell_command,replace,invoke_agent"]
        return ["-p", prompt, *allowed, *(["--resume", "latest"] if resume else [])]

    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def read(self, file: Path) -> Call:
        return Call("read_file", {"file_path": str(file)})

    def edit(self, file: Path, old: str, new: str) -> Call:
        change = {"old_string": old, "new_string": new, "instruction": "Change it"}
        return Call("replace", {"file_path": str(file), **change})

    def lore(self, tool: str, arguments: Json) -> Call:
        return Call(f"mcp_lore_{tool}", arguments)

    def delegate(self) -> list[Step]:
        return [Call("invoke_agent", {"agent_name": "generalist", "prompt": TASK})]

    def report(self) -> Step:
        return Call("complete_task", {"result": {"response": "Two ledgers."}})


class OpenCode(Harness):
    title = "OpenCode"
    name = source = command = "opencode"
    package = "opencode-ai"
    program = "opencode-linux-*/bin/opencode"
    transcripts = ".local/share/opencode/opencode.db"

    def configure(self, home: Path, project: Path, url: str) -> dict[str, str]:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
            "models": {"mock": {"limit": {"context": 200_000, "output": 8000}}},
        }
        models = {"provider": {"mock": provider}, "model": "mock/mock", "small_model": "mock/mock"}
        settings = {**models, "autoupdate": False, "share": "disabled"}
        write(home / ".config/opencode/opencode.json", settings)
        quiet = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"]
        return {"npm_config_offline": "true", **{f"OPENCODE_DISABLE_{n}": "1" for n in quiet}}

    def arguments(self, prompt: str, resume: bool) -> list[str]:
        return ["run", *(["-c"] if resume else []), *prompt.split()]

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run it"})

    def read(self, file: Path) -> Call:
        return Call("read", {"filePath": str(file)})

    def edit(self, file: Path, old: str, new: str) -> Call:
        return Call("edit", {"filePath": str(file), "oldString": old, "newString": new})

    def lore(self, tool: str, arguments: Json) -> Call:
        return Call(f"lore_{tool}", arguments)

    def delegate(self) -> list[Step]:
        return [Call("task", {"description": "Count", "prompt": TASK, "subagent_type": "general"})]


class Copilot(Harness):
    title = "Copilot CLI"
    name = "vscode"
    source = command = "copilot"
    package = "@github/copilot"
    program = "@github/copilot-linux-*/copilot"
    transcripts = ".copilot/session-state/*/events.jsonl"

    def configure(self, home: Path, project: Path, url: str) -> dict[str, str]:
        write(home / ".copilot/config.json", {"trustedFolders": [str(project)]})
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "mock",
        }

    def arguments(self, prompt: str, resume: bool) -> list[str]:
        allowed = ["--allow-tool", "shell", "--allow-tool", "write"]
        return ["-p", prompt, *allowed, *(["--continue"] if resume else [])]

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run it"})

    def read(self, file: Path) -> Call:
        return Call("view", {"path": str(file)})

    def edit(self, file: Path, old: str, new: str) -> Call:
        return Call("edit", {"path": str(file), "old_str": old, "new_str": new})

    def lore(self, tool: str, arguments: Json) -> Call:
        return Call(f"lore-{tool}", arguments)

    def delegate(self) -> list[Step]:
        task = {"name": "count", "description": "Count", "agent_type": "general-purpose"}
        return [Call("task", {**task, "prompt": TASK, "mode": "sync"})]


HARNESSES: list[Harness] = [ClaudeCode(), Codex(), Gemini(), OpenCode(), Copilot()]
