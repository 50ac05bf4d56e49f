"""Reads the keys of front matter as strings, and changes them in place."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from unicodedata import east_asian_width

import yaml

from memtui.store.errors import Refusal

MAX_DEPTH = 20
_WIDTH = 80


def key_name(key: str) -> str:
    """Normalise a key's spelling: `Ruled out` and `ruled-out` become `ruled_out`."""
    return key.strip().lower().replace("-", "_").replace(" ", "_")


def read(head: str) -> dict[str, Any]:
    """Parse the YAML of front matter into a dict.

    Every scalar stays a string, so that `no` and `12:30` mean what they say.
    """
    return _Parser(head).fields


def change(head: str, updates: Mapping[str, Any], order: tuple[str, ...]) -> str:
    """Set keys, or with None remove them. All other bytes, comments included, stay as they are."""
    reader = _Parser(head)
    if not reader.in_lines:
        updates, head, reader = {**reader.fields, **updates}, "", _Parser("")
    rank = {key: number for number, key in enumerate(order)}
    edits = []
    for key, value in updates.items():
        written = "" if value is None else _written(key, value)
        start, end = reader.spans.get(key, (-1, -1))
        if start >= 0:
            comments = "".join(re.findall(r"(?m)^[ \t]*(#.*\n)", head[start:end]))
            if not written:
                end += len(head[end:]) - len(head[end:].lstrip(" \t").removeprefix("\n"))
            edits.append((start, 1, 0, end, comments + written.removesuffix("\n")))
        elif written:
            position = rank.get(key, len(rank))
            later = (at for name, (at, _) in reader.spans.items() if rank.get(name, -1) > position)
            start = min(later, default=len(head))
            edits.append((start, 0, position, start, written))
    for start, _, _, end, text in sorted(edits, reverse=True):
        head = head[:start] + text + head[end:]
    return head


class _Parser:
    """Parses front matter into its values, and the span of text that each top-level key takes.

    It builds them from PyYAML's events, so aliases and deep nesting never get to expand.
    """

    def __init__(self, head: str) -> None:
        self.fields: dict[str, Any] = {}
        self.spans: dict[str, tuple[int, int]] = {}
        self.in_lines = True
        """Whether each key starts a line at the left margin, so `change` can edit in place."""
        self._head = head
        self._end = 0
        # Text copied from a web page has no-break spaces, which are not white space to YAML.
        head = re.sub(r"(?m)^( *+(?:[\w-]++:|-))\xa0", r"\1 ", head)
        self._events: Iterator[Any] = yaml.parse(head, Loader=yaml.CBaseLoader)
        try:
            for event in self._events:
                if isinstance(event, yaml.MappingStartEvent) and not self.fields:
                    self.in_lines = not event.flow_style and _column(event) == 0
                    self.fields = self._mapping(0)
                elif isinstance(event, yaml.NodeEvent):
                    raise _refusal(event, "front matter must be `key: value` lines")
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 2 if error.problem_mark else 1
            hint = "put quotes around a value that holds `: ` or starts with a symbol"
            raise Refusal(f"line {line}: not valid YAML ({error.problem}); {hint}") from None
        except yaml.YAMLError:
            raise Refusal("the front matter holds a control character") from None

    def _mapping(self, depth: int) -> dict[str, Any]:
        found: dict[str, Any] = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise _refusal(event, "a key must be plain text")
            key = key_name(event.value)
            if key in found:
                raise _refusal(event, f"the key `{key}` appears twice")
            found[key] = self._value(next(self._events), depth + 1)
            if depth == 0:
                start = _start(event)
                self.spans[key] = (start, start + len(self._head[start : self._end].rstrip()))
        self._note_end(event)
        return found

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.ScalarEvent):
            self._end = _end(event)
            return "" if not event.style and event.value in ("~", "null") else event.value
        if depth > MAX_DEPTH:
            raise _refusal(event, f"values are nested more than {MAX_DEPTH} deep")
        if isinstance(event, yaml.MappingStartEvent):
            return self._mapping(depth)
        if isinstance(event, yaml.AliasEvent):
            raise _refusal(event, "YAML aliases are not read; quote a value that starts with *")
        items = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            items.append(self._value(event, depth + 1))
        self._note_end(event)
        return items

    def _note_end(self, event: Any) -> None:
        # A bracket has width. The end of an indented block has none, and lies past any comments.
        if _end(event) > _start(event):
            self._end = _end(event)


def _start(event: Any) -> int:
    return int(event.start_mark.index)


def _end(event: Any) -> int:
    return int(event.end_mark.index)


def _column(event: Any) -> int:
    return int(event.start_mark.column)


def _refusal(event: Any, reason: str) -> Refusal:
    return Refusal(f"line {event.start_mark.line + 2}: {reason}")


def _written(key: str, value: Any, indent: str = "") -> str:
    """Write a key as Prettier would: on one line if that fits, and else an item to a line.

    A list of mappings, such as sources, always gets a line for each, so that diffs stay small.
    """
    name = f"{indent}{_inline(key)}:"
    line = f"{name} {_inline(value, is_alone=True)}"
    is_list = isinstance(value, list | tuple)
    has_mappings = is_list and any(isinstance(item, Mapping) for item in value)
    if not (is_list or isinstance(value, Mapping)) or (_fits(line) and not has_mappings):
        return f"{line}\n"
    if is_list:
        return f"{name}\n" + "".join(_list_item(item, f"{indent}  ") for item in value)
    return f"{name}\n" + "".join(_written(k, item, f"{indent}  ") for k, item in value.items())


def _list_item(value: Any, indent: str) -> str:
    line = f"{indent}- {_inline(value, is_alone=True)}"
    if _fits(line) or not isinstance(value, Mapping):
        return f"{line}\n"
    keys = "".join(_written(key, item, f"{indent}  ") for key, item in value.items())
    return f"{indent}- {keys.lstrip(' ')}"


def _fits(line: str) -> bool:
    return len(line) + sum(east_asian_width(sign) in "WF" for sign in line) <= _WIDTH


def _inline(value: Any, *, is_alone: bool = False) -> str:
    """Write a value on one line. Between brackets, fewer strings can go without quotes."""
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{_inline(key)}: {_inline(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    text = str(value)
    written = _scalar(text, None if text.isprintable() else '"', is_alone)
    needs_no_escape = written.startswith("'") and '"' not in text and "\\" not in text
    return f'"{text}"' if needs_no_escape else written


def _scalar(text: str, style: str | None, is_alone: bool) -> str:
    node = yaml.ScalarNode("tag:yaml.org,2002:str", text, style=style)
    holder = yaml.SequenceNode("tag:yaml.org,2002:seq", [node], flow_style=not is_alone)
    line = str(yaml.serialize(holder, Dumper=yaml.SafeDumper, allow_unicode=True, width=1 << 30))
    return line[2:-1] if is_alone else line[1:-2]
