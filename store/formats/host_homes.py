"""Says where each host keeps a person's own settings and data, as its variables have it."""

import os

_VARIABLES = {
    "CLAUDE_CONFIG_DIR": "~/.claude",
    "CODEX_HOME": "~/.codex",
    "COPILOT_HOME": "~/.copilot",
    "CURSOR_DATA_DIR": "~/.cursor",
    "GEMINI_CLI_HOME": "~",
    "XDG_CONFIG_HOME": "~/.config",
    "XDG_DATA_HOME": "~/.local/share",
}


def claude(*names: str) -> str:
    return _under("CLAUDE_CONFIG_DIR", *names)


def claude_state() -> str:
    """The file in which Claude Code records the folders that it trusts."""
    return os.path.join(_value("CLAUDE_CONFIG_DIR") or os.path.expanduser("~"), ".claude.json")


def codex(*names: str) -> str:
    return _under("CODEX_HOME", *names)


def copilot(*names: str) -> str:
    return _under("COPILOT_HOME", *names)


def gemini(*names: str) -> str:
    return _under("GEMINI_CLI_HOME", ".gemini", *names)


def cursor_settings(*names: str) -> str:
    return os.path.join(os.path.expanduser("~"), ".cursor", *names)


def cursor_data(*names: str) -> str:
    return _under("CURSOR_DATA_DIR", *names)


def opencode_settings(*names: str) -> str:
    return _under("XDG_CONFIG_HOME", "opencode", *names)


def opencode_database() -> str:
    # A relative name is in its data folder, and an absolute one replaces the whole path.
    return _under("XDG_DATA_HOME", "opencode", _value("OPENCODE_DB") or "opencode.db")


def chosen() -> set[str]:
    """The folders that the person has named: their home, and those in the hosts' variables."""
    folders = (os.path.expanduser("~"), *filter(None, map(_value, _VARIABLES)))
    return set(map(os.path.realpath, folders))


def _under(variable: str, *names: str) -> str:
    folder = _value(variable) or os.path.expanduser(_VARIABLES[variable])
    return os.path.abspath(os.path.join(folder, *names))


def _value(variable: str) -> str:
    return os.environ.get(variable, "").strip()
