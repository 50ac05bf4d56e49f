"""A person's own settings, kept outside any repository. Reading them creates nothing."""

import os
from typing import Any

from memtui.store.errors import Refusal
from memtui.store.storage import disk
from memtui.store.text import toml_text
from memtui.store.text.plain import decode

DEFAULTS: dict[str, Any] = {
    "theme": "memtui-dark",
    "mouse": True,
    "model": "",
    "reranker": "",
    "session_days": 90,
    "session_megabytes": 200,
}

_KINDS = {bool: "true or false", int: "a whole number, 0 or more", str: "in quotes"}


def path() -> str:
    if chosen := os.environ.get("MEMTUI_CONFIG"):
        return chosen
    from platformdirs import user_config_dir

    return os.path.join(user_config_dir("memtui"), "config.toml")


def read() -> dict[str, Any]:
    """Return the settings, with defaults for those not set. Refuse a file that is not valid."""
    if not os.path.exists(path()):
        return dict(DEFAULTS)
    try:
        chosen = {_name(key): value for key, value in toml_text.read(_text()).items()}
        for key, default in DEFAULTS.items():
            value = chosen.setdefault(key, default)
            if type(value) is not type(default) or (isinstance(value, int) and value < 0):
                raise Refusal(f"`{key}` should be {_KINDS[type(default)]}")
    except Refusal as error:
        raise Refusal(f"{path()}: {error}") from None
    return chosen


def remember(key: str, value: str | bool) -> None:
    """Save one setting, leaving the rest of the file as it is."""
    import tomlkit

    if read()[key] == value:
        return
    document = tomlkit.parse(_text() if os.path.exists(path()) else "")
    document[next((typed for typed in document if _name(typed) == key), key)] = value
    real = os.path.realpath(path())  # A link to it stays a link.
    os.makedirs(os.path.dirname(real), exist_ok=True)
    with open(real, "ab") as file:  # A rename alone would replace a read-only file too.
        mode = os.fstat(file.fileno()).st_mode & 0o777
    disk.write(real, tomlkit.dumps(document).encode(), mode)


def _name(key: str) -> str:
    return key.lower().replace("-", "_")


def _text() -> str:
    with open(path(), "rb") as file:
        return decode(file.read())
