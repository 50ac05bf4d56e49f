"""The cases of `.memory/evals.toml`: what should reach an agent, and what should not."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple

from memtui.store.errors import Refusal
from memtui.store.repo import layout
from memtui.store.text import toml_text
from memtui.store.text.plain import fold, shorten, visible


class Case(NamedTuple):
    """A session starts at the root, hears `prompt`, reads `path`, and runs `command`."""

    name: str = ""
    host: str = ""
    prompt: str = ""
    path: str = ""
    command: str = ""
    expect: tuple[str, ...] = ()
    avoid: tuple[str, ...] = ()
    max_bytes: int | None = None
    check: str = ""
    """A shell command that passes once an agent has done what the prompt asks."""

    @property
    def label(self) -> str:
        said = self.name or self.prompt or self.path or self.command
        return shorten(said or "the start of a session", 60)


def parse(data: bytes) -> list[Case]:
    """Return the file's cases, or refuse it with the first thing that is wrong."""
    where = layout.EVALS
    try:
        tables = _by_known_key(toml_text.read_file(data), ("case",)).get("case", [])
        if not (isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
            raise Refusal("begin each case with the line [[case]]")
        cases = []
        for number, table in enumerate(tables, 1):
            where = f"{layout.EVALS}, case {number}"
            cases.append(_case(table))
    except Refusal as error:
        raise Refusal(f"{where}: {error}") from None
    return cases


def appended(data: bytes, case: Case, titles: Mapping[str, str] = {}) -> bytes:
    """Return the file's bytes with one more case after them, in the file's own line ends.

    Each id that has one of the `titles` gets it as a comment.
    """
    import tomlkit

    values = {key: value for key, value in case._asdict().items() if value != getattr(Case(), key)}
    for key in ("expect", "avoid"):
        if not titles.keys().isdisjoint(values.get(key, ())):
            listed = tomlkit.array()
            for item in values[key]:
                listed.add_line(item, comment=visible(shorten(titles.get(item, ""), 120)) or None)
            listed.add_line(indent="")
            values[key] = listed
    gap = "" if not data else "\n" if data.endswith(b"\n") else "\n\n"
    text = f"{gap}[[case]]\n{tomlkit.dumps(values)}"
    longer = data + text.replace("\n", "\r\n" if b"\r\n" in data else "\n").encode(errors="replace")
    parse(longer)
    return longer


def _case(table: dict[str, Any]) -> Case:
    values = _by_known_key(table, Case._fields)
    case = Case(**{key: _checked(key, value) for key, value in values.items()})
    if not (case.expect or case.avoid or case.check or case.max_bytes is not None):
        raise Refusal("it tests nothing; give it `expect`, `avoid`, `max_bytes` or `check`")
    if case.check and not case.prompt:
        raise Refusal("`check` needs a `prompt` for the agent")
    return case


def _by_known_key(table: dict[str, Any], known: tuple[str, ...]) -> dict[str, Any]:
    """Refuse any other key, since a misspelt `avoid` would pass for ever."""
    values = {}
    for typed, value in table.items():
        if (key := typed.lower().replace("-", "_")) not in known:
            near = get_close_matches(key, known, 1)
            advice = f"did you mean `{near[0]}`?" if near else f"there is only {', '.join(known)}"
            if key in Case._fields:
                advice = "put it under a line [[case]]"
            raise Refusal(f"`{shorten(typed, 40)}` is no key here; {advice}")
        if key in values:
            raise Refusal(f"`{key}` is given twice")
        values[key] = value
    return values


def _checked(key: str, value: Any) -> Any:
    if key == "max_bytes":
        if type(value) is not int or value < 0:
            raise Refusal("`max_bytes` should be a whole number, without quotes")
        return value
    if key in ("expect", "avoid"):
        listed = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) and item.strip() for item in listed):
            raise Refusal(f"`{key}` should list ids or text, each in quotes and none empty")
        return tuple(dict.fromkeys(map(fold, listed)))
    if not isinstance(value, str) or "\0" in value:
        raise Refusal(f"`{key}` should be one text, in quotes")
    return value.strip().lower() if key == "host" else value.strip()
