"""Passes all of an entry's free text through a function. Ids, globs and patterns are left alone."""

from collections.abc import Callable, Mapping
from typing import Any

from memtui.store.entries import keys
from memtui.store.entries.keys import Role
from memtui.store.text import front_matter

Filter = Callable[[str], str]
_EXACT = {*keys.having(Role.EXACT), "digest", "section", "before"}


def of_fields(fields: Mapping[str, Any], filter: Filter) -> dict[str, Any]:
    return {key: item if key in _EXACT else _of_value(item, filter) for key, item in fields.items()}


def of_file(text: str, filter: Filter) -> str:
    """Return a file's text with its body, its values and its comments filtered."""
    from memtui.store.text import yaml_keys

    document = front_matter.split(text)
    fields = yaml_keys.read(document.head)
    changed = {key: new for key, new in of_fields(fields, filter).items() if new != fields[key]}
    head = yaml_keys.change(document.head, changed, ()) if changed else document.head
    lines, key = [], ""
    for line in head.splitlines(keepends=True):
        if line[0] not in " \t-#\n":
            key = line.partition(":")[0].strip().lower()
        # Comments are no values, and another tool's value may be a secret only by its key.
        if key not in keys.ALL or line.lstrip().startswith("#"):
            line = filter(line)
        elif key not in _EXACT:
            value, mark, comment = line.partition(" #")
            line = value + mark + filter(comment)
        lines.append(line)
    filtered = front_matter.Document("".join(lines), filter(document.body), filter(document.top))
    return text if filtered == document else str(filtered)


def _of_value(value: Any, filter: Filter) -> Any:
    if isinstance(value, Mapping):
        return of_fields(value, filter)
    if isinstance(value, list | tuple):
        return type(value)(_of_value(item, filter) for item in value)
    return filter(value) if isinstance(value, str) else value
