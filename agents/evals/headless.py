"""How each host is run on a task, with the person's sign-in and model but none of their memory.

A host gets a stand-in for its own folder. That has links to the files that sign it in, and a copy
of its settings without hooks, servers, plugins or instructions. Cursor has no way to be given one.
"""

import json
import re
import shlex
import shutil
import sys
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from memtui.agents import hosts
from memtui.agents.setup import install
from memtui.store.errors import Refusal
from memtui.store.formats import host_homes
from memtui.store.text.plain import decode

_BRING_MEMORY = (
    *("hooks", "hooksConfig", "disableAllHooks", "notify", "mcp", "mcpServers", "mcp_servers"),
    *("plugin", "plugins", "enabledPlugins", "installedPlugins", "skillDirectories"),
    *("instructions", "developer_instructions", "model_instructions_file", "outputStyle"),
)
_NO_SANDBOX = "This run has NO sandbox"
_UNCONFINED = "The agent may run any shell command as you, and reach whatever you can"


class Headless(NamedTuple):
    """One host's way to run. `{home}` stands for the stand-in folder, and names are within it."""

    command: str
    sandbox: str
    """What its sandbox does, or "" if it has none."""
    env: Mapping[str, str]
    own_folder: Callable[..., str]
    folder: str
    """Where the stand-in for `own_folder` lies."""
    settings: tuple[str, ...]
    hooks_file: str
    tokens: Callable[[dict[str, Any]], list[int]]
    """The counts in one record of its output, which add up to all that it read and wrote."""
    sign_in: tuple[str, ...] = ()
    files: Mapping[str, str] = {}

    def words(self, home: str) -> list[str]:
        return [word.replace("{home}", home) for word in shlex.split(self.command)]


HEADLESS = {
    "claude": Headless(
        "claude -p --output-format json --no-session-persistence --setting-sources project "
        "--settings {home}/settings.json --strict-mcp-config --permission-mode acceptEdits "
        "--allowedTools Bash",
        "The agent may edit the copy and run any shell command, which cannot write elsewhere",
        {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"},
        host_homes.claude,
        "",
        ("settings.json",),
        "settings.json",
        lambda said: [
            used[f"{kind}Tokens"]
            for used in said["modelUsage"].values()
            for kind in ("input", "cacheReadInput", "cacheCreationInput", "output")
        ],
    ),
    "codex": Headless(
        "codex exec --json --ephemeral -s workspace-write --enable hooks --disable memories "
        "--disable plugins --disable apps --dangerously-bypass-hook-trust "
        "-c sandbox_workspace_write.exclude_slash_tmp=true -",
        "The agent can write only in the copy and a temp folder of its own. "
        "The only hooks that skip its review are memtui's",
        {"CODEX_HOME": "{home}", "TMPDIR": "{home}/tmp"},
        host_homes.codex,
        "",
        ("config.toml",),
        "hooks.json",
        lambda said: [said["usage"]["input_tokens"], said["usage"]["output_tokens"]],
        ("auth.json", ".env"),
    ),
    "gemini": Headless(
        "gemini -o json -e none --allowed-mcp-server-names none --approval-mode auto_edit "
        "--policy {home}/.gemini/shell.toml",
        "",
        {"GEMINI_CLI_HOME": "{home}", "GEMINI_CLI_TRUST_WORKSPACE": "true"},
        host_homes.gemini,
        ".gemini",
        ("settings.json",),
        "settings.json",
        lambda said: [model["tokens"]["total"] for model in said["stats"]["models"].values()],
        ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json", ".env"),
        {
            "shell.toml": '[[rule]]\ntoolName = "run_shell_command"\ndecision = "allow"\n'
            "priority = 100\nallowRedirection = true\n"
        },
    ),
    "copilot": Headless(
        "copilot -s --no-ask-user --no-auto-update --disable-builtin-mcps --allow-tool=write "
        "--allow-tool=shell --usage-output-file {home}/usage.json",
        "",
        {"COPILOT_HOME": "{home}", "COPILOT_ALLOW_ALL": "false"},
        host_homes.copilot,
        "",
        ("config.json", "settings.json"),
        "hooks/memtui.json",
        lambda said: [
            model["usage"][f"{kind}Tokens"]
            for model in said["modelMetrics"].values()
            for kind in ("input", "output")
        ],
    ),
    "opencode": Headless(
        "opencode run --title memtui --format json",
        "",
        {
            "XDG_CONFIG_HOME": "{home}",
            "OPENCODE_CONFIG_DIR": "{home}/opencode",
            "OPENCODE_DB": "{home}/opencode.db",
            "OPENCODE_PERMISSION": '{"external_directory":"deny","webfetch":"deny"}',
        },
        host_homes.opencode_settings,
        "opencode",
        ("config.json", "opencode.json", "opencode.jsonc"),
        "plugins/memtui.js",
        lambda said: [said["part"]["tokens"]["total"]],
        files={"AGENTS.md": ""},  # Or it would read the person's CLAUDE.md.
    ),
}


def confinement(host: str) -> str:
    """Say whether a run on this machine has a sandbox, and what the agent may then do."""
    why = ", unless your settings turn one on" * (host == "copilot")
    if host == "claude" and sys.platform != "darwin":
        lacking = [program for program in ("bwrap", "socat") if not shutil.which(program)]
        why = f", as it needs {' and '.join(lacking)} on PATH" if lacking else ""
    if why or not HEADLESS[host].sandbox:
        return f"{_NO_SANDBOX}{why}. {_UNCONFINED}."
    return f"This run has {host}'s sandbox. {HEADLESS[host].sandbox}."


def furnish(host: str, home: Path, *, with_hooks: bool) -> dict[str, str]:
    """Fill the host's stand-in folder, and return the variables that lead the host to it."""
    way = HEADLESS[host]
    (folder := home / way.folder).mkdir(parents=True)
    (home / "tmp").mkdir()
    for name in way.sign_in:  # Links, so that a token that the host renews is not lost.
        if Path(way.own_folder(name)).exists():
            (folder / name).symlink_to(way.own_folder(name))
    for name, text in way.files.items():
        (folder / name).write_text(text, encoding="utf-8")
    for name in way.settings:
        settings = _settings(Path(way.own_folder(name)))
        if host == "claude":
            settings |= _for_claude(settings, home)
        if settings:
            write = tomlkit.dumps if name.endswith(".toml") else json.dumps
            (folder / name).write_text(write(settings), encoding="utf-8")
    if with_hooks:
        (file := folder / way.hooks_file).parent.mkdir(exist_ok=True)
        before = file.read_bytes() if file.exists() else None
        file.write_bytes(install.with_hooks(hosts.by_name(host), before) or b"")
    return {name: value.replace("{home}", str(home)) for name, value in way.env.items()}


def _for_claude(own: dict[str, Any], home: Path) -> dict[str, Any]:
    """Turn its sandbox on. It reads folders above the copy too, which may be the person's home."""
    names = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/**")
    return {
        "sandbox": own.get("sandbox", {}) | {"enabled": True, "allowUnsandboxedCommands": False},
        "claudeMdExcludes": [(up / name).as_posix() for up in home.parents for name in names],
    }


def tokens(host: str, home: Path, output: bytes) -> int | None:
    """Return the tokens that the host says it used, or None if it does not say."""
    if (file := home / "usage.json").exists():
        output = file.read_bytes()
    counts: list[int] = []
    for record in _records(output.decode(errors="replace")):
        with suppress(LookupError, TypeError, AttributeError, ValueError):
            counts += [*map(int, HEADLESS[host].tokens(record))]
    return sum(counts) if counts else None


def _records(text: str) -> Iterator[dict[str, Any]]:
    """Yield each JSON object that begins a line."""
    for start in re.finditer(r"(?m)^\{", text):
        with suppress(ValueError):
            yield json.JSONDecoder().raw_decode(text, start.start())[0]


def _settings(file: Path) -> dict[str, Any]:
    try:
        text = decode(file.read_bytes()) if file.exists() else ""
        if file.suffix == ".toml":
            settings = tomllib.loads(text)
        else:  # Hosts allow comments and trailing commas.
            for extra in (r"//[^\n]*|/\*.*?\*/", r",(?=\s*[]}])"):
                text = re.sub(rf'(?s)("(?:\\.|[^"\\])*")|{extra}', r"\1", text)
            settings = json.loads(text.strip() or "{}")
        return {key: value for key, value in settings.items() if key not in _BRING_MEMORY}
    except (ValueError, AttributeError, Refusal) as error:
        raise Refusal(f"{file} cannot be read ({error}); mend it first") from None
