"""The real CLIs, each in an empty environment with a throwaway home and the mock model."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from hosts.mock_model import MockModel

NAMES = ("claude", "codex", "gemini", "copilot", "opencode")
MODULES = Path(os.environ.get("MEMTUI_TEST_HOSTS", "")).resolve() / "node_modules"
needs_hosts = pytest.mark.skipif(
    "MEMTUI_TEST_HOSTS" not in os.environ, reason="run `make test-hosts`"
)
_PROGRAMS = {
    "claude": "@anthropic-ai/claude-code-*/claude",
    "codex": ".bin/codex",
    "gemini": ".bin/gemini",
    "copilot": "@github/copilot-*/copilot",
    "opencode": "opencode-[ld]*/bin/opencode",
}
_HEADLESS = {
    "claude": ["--permission-mode", "acceptEdits", "-p"],
    "codex": ["exec", "-s", "danger-full-access", "--dangerously-bypass-hook-trust"],
    "gemini": ["-m", "gemini-2.5-flash", "-y", "-p"],
    "copilot": ["-s", "-p"],
    "opencode": ["run", "--title", "t"],
}


class RealHost:
    def __init__(self, name, repo, home, model):
        self.name, self.repo, self.model = name, repo, model
        for folder in ("bin", "tmp", ".codex", ".gemini", ".config/opencode"):
            (home / folder).mkdir(parents=True, exist_ok=True)
        # Nothing else on this machine's PATH, where a coding client of its own may be.
        programs = {name: min(MODULES.glob(_PROGRAMS[name])), "node": shutil.which("node")}
        for link, target in (programs | {"memtui": f"{sys.prefix}/bin/memtui"}).items():
            (home / "bin" / link).unlink(missing_ok=True)
            (home / "bin" / link).symlink_to(target)
        self.env = {
            "HOME": str(home),
            "TMPDIR": str(home / "tmp"),
            "PATH": f"{home}/bin:/usr/bin:/bin",
        }
        self.env |= {"MEMTUI_SEMANTIC": "0"} | getattr(self, f"_{name}")(home, model.url)

    def ask(self, prompt, *options, cwd=""):
        """Returns each request that the model got."""
        self.done = done = self.run(self.name, *options, *_HEADLESS[self.name], prompt, cwd=cwd)
        assert self.model.requests, done.stdout + done.stderr
        return self.model.requests

    def go_on(self, prompt):
        """Asks again in the last session."""
        if self.name == "codex":
            self.done = self.run("codex", *_HEADLESS["codex"], "resume", "--last", prompt)
        else:
            again = ["--resume", "latest"] if self.name == "gemini" else ["--continue"]
            *first, last = _HEADLESS[self.name]
            words = [*first, last, *again] if self.name == "opencode" else [*first, *again, last]
            self.done = self.run(self.name, *words, prompt)
        return self.model.requests

    def run(self, program, *arguments, cwd=""):
        folder = self.repo.root / cwd
        command = [f"{self.env['HOME']}/bin/{program}", *arguments]
        env = self.env | {"PWD": str(folder)}
        return subprocess.run(
            command, cwd=folder, env=env, input="", capture_output=True, text=True, timeout=180
        )

    def _claude(self, home, url):
        off = (
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
            "DISABLE_AUTOUPDATER",
            "DISABLE_TELEMETRY",
        )
        return dict.fromkeys(off, "1") | {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CONFIG_DIR": str(home / ".claude"),
            "CLAUDE_CODE_TMPDIR": str(home / "tmp"),
        }

    def _codex(self, home, url):
        (home / ".codex/config.toml").write_text(
            'model = "gpt-5.5"\nmodel_provider = "loopback"\ncheck_for_update_on_startup = false\n'
            "analytics.enabled = false\nfeatures.plugins = false\n"
            # Codex goes on without a server that is slow to start, and the mock calls it at once.
            "mcp_optional_startup_grace_ms = 30000\n"
            '[model_providers.loopback]\nname = "loopback"\nbase_url = '
            f'"{url}/v1"\nwire_api = "responses"\n'
            f'[projects."{self.repo.root}"]\ntrust_level = "trusted"\n'
        )
        return {"CODEX_HOME": str(home / ".codex")}

    def _gemini(self, home, url):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        (home / ".gemini/settings.json").write_text(json.dumps(settings))
        return {
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_MODEL": "gemini-2.5-flash",
        }

    def _copilot(self, home, url):
        settings = {"PROVIDER_BASE_URL": f"{url}/v1", "PROVIDER_API_KEY": "dummy", "MODEL": "mock"}
        settings |= {"OFFLINE": "true", "AUTO_UPDATE": "false", "ALLOW_ALL": "true"}
        return {f"COPILOT_{key}": value for key, value in settings.items()}

    def _opencode(self, home, url):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
            "models": {"m": {"limit": {"context": 100_000, "output": 2000}}},
        }
        settings = {"model": "loopback/m", "share": "disabled", "enabled_providers": ["loopback"]}
        (home / ".config/opencode/opencode.json").write_text(
            json.dumps(settings | {"provider": {"loopback": provider}})
        )
        off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        return {f"OPENCODE_DISABLE_{name}": "1" for name in off} | {"npm_config_offline": "true"}


@contextmanager
def real_host(name, repo, script=()):
    with MockModel(script) as model:
        try:
            yield RealHost(name, repo, repo.root.parent / "host-home", model)
        finally:
            model.shutdown()
