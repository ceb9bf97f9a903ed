"""Runs each real client headless against a scripted model: no account, telemetry or updates."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from real.scripted_model import Call, ScriptedModel
from real.tools import from_conda_forge, from_npm

NODE_VERSION = "22.22.3"
PACKAGES = {
    "claude": "@anthropic-ai/claude-code@2.1.358",
    "codex": "@openai/codex@0.177.3",
    "copilot": "@github/copilot@1.0.102",
    "gemini": "@google/gemini-cli@0.72.0",
    "opencode": "opencode-ai@1.19.5",
}
_SECONDS = 240
_CODEX_CONFIG = """\
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
[projects."{root}"]
trust_level = "trusted"
"""
_GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}


class Session(NamedTuple):
    requests: list[str]  # What the model was sent before each step.
    printed: str

    def news(self, step, text):
        """How often the text reached the model between this step, counted from 0, and the next."""
        return self.requests[step + 1].count(text) - self.requests[step].count(text)


def run_client(
    name,
    repo,
    steps,
    *options,
    agent="be-1",
    prompt="go",
    env=None,
    has_command=True,
    lead=None,
    without="",
):
    with ScriptedModel(steps, lead) as model:
        arguments, variables = _LAUNCHERS[name](model.url, repo, prompt)
        environment = environment_for(name, has_command) | variables | (env or {})
        if agent:
            environment["CONTINUITY_AGENT"] = agent
        done = subprocess.run(
            [name, *(word for word in arguments if word != without), *map(str, options)],
            cwd=repo.path,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_SECONDS,
        )
    assert (done.returncode, model.steps) == (0, []), done.stdout + done.stderr
    return Session(model.requests, done.stdout)


def environment_for(name, has_command=True):
    """Nothing of the user's reaches the client."""
    node = from_conda_forge("nodejs", NODE_VERSION)
    folders = [from_npm(PACKAGES[name], node), node, "/usr/bin", "/bin"]
    if has_command:
        folders.insert(0, Path(sys.executable).parent)
    scratch = Path.home() / "tmp"
    scratch.mkdir(exist_ok=True)
    return {
        "PATH": os.pathsep.join(map(str, folders)),
        "HOME": str(Path.home()),
        "TMPDIR": str(scratch),
    }


def write_call(name, path):
    """Writes `new` to a file, with the client's usual tool."""
    if name == "codex":
        return Call("apply_patch", patch(f"*** Add File: {path}", "+new"))
    calls = {
        "claude": Call("Write", {"file_path": str(path), "content": "new\n"}),
        "copilot": Call("create", {"path": str(path), "file_text": "new\n"}),
        "gemini": Call("write_file", {"file_path": str(path), "content": "new\n"}),
        "opencode": Call("write", {"filePath": str(path), "content": "new\n"}),
    }
    return calls[name]


def shell_call(name, command):
    if name == "codex":
        return Call("exec_command", {"cmd": command})
    tools = {"claude": "Bash", "copilot": "bash", "gemini": "run_shell_command", "opencode": "bash"}
    return Call(tools[name], {"command": command, "description": "Run it"})


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])


def configure_codex(url, repo):
    repo.write(Path.home() / ".codex/config.toml", _CODEX_CONFIG.format(url=url, root=repo.path))


def _claude(url, repo, prompt):
    variables = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "none",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
    }
    tools = "--allowedTools=Bash,Agent,EnterWorktree"
    return ["-p", prompt, "--permission-mode", "acceptEdits", tools], variables


def _codex(url, repo, prompt):
    configure_codex(url, repo)
    arguments = ["exec", "--dangerously-bypass-hook-trust", "-s", "workspace-write", prompt]
    return arguments, {"SCRIPTED_KEY": "none"}


def _copilot(url, repo, prompt):
    return ["-s", "-p", prompt], {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_PROVIDER_API_KEY": "none",
        "COPILOT_MODEL": "gpt-4.1",
        "COPILOT_ALLOW_ALL": "true",
    }


def _gemini(url, repo, prompt):
    repo.write(Path.home() / ".gemini/settings.json", json.dumps(_GEMINI_SETTINGS))
    return ["-m", "gemini-2.5-pro", "--yolo", "-p", prompt], {
        "GEMINI_API_KEY": "none",
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }


def _opencode(url, repo, prompt):
    model = {"limit": {"context": 60000, "output": 4000}}
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "none"},
        "models": {"plain": model, "gpt-5.5": model},
    }
    config = {"provider": {"scripted": provider}, "model": "scripted/plain"}
    return ["run", prompt], {
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "npm_config_offline": "true",
        "PWD": str(repo.path),
    }


_LAUNCHERS = {
    "claude": _claude,
    "codex": _codex,
    "copilot": _copilot,
    "gemini": _gemini,
    "opencode": _opencode,
}
