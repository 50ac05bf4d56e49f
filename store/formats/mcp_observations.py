"""Converts an entry to and from the observations of an entity in an MCP knowledge graph."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import TYPES
from memtui.store.entries.schema import Fields, validated
from memtui.store.errors import Refusal
from memtui.store.repo import pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.text import titles

WHY, RULED_OUT = "Why: ", "Ruled out: "
_APPLIES, _EXACTLY = "Applies to: ", "Scope and globs: "
_OTHER_KEYS = "Other keys: "
_CARRIED = ("forbid", "enforce", "priority", "when", "agents", "tags", "stale_after")
_ROOT = str(Place())
_WITH_GLOBS = re.compile(r"(.+?) \((.+)\)")
_ID_AT_END = re.compile(r" \([a-z][a-z0-9]{7}\)$")


class Observed(NamedTuple):
    body: str
    fields: dict[str, Any]
    place: Place


def write(entry: Entry) -> list[str]:
    seen = [entry.body, entry.why and WHY + entry.why, f"{_APPLIES}{entry.place}"]
    if not _words_suffice(entry.place):
        seen.append(_EXACTLY + json.dumps([entry.scope, *entry.match], ensure_ascii=False))
    seen += [RULED_OUT + option for option in entry.ruled_out]
    if others := _checked_keys({key: getattr(entry, key) for key in _CARRIED}):
        seen.append(_OTHER_KEYS + json.dumps(others, ensure_ascii=False))
    return [text for text in seen if text]


def read(name: str, kind: str, seen: Sequence[str]) -> Observed | None:
    """Parse observations that `write` produced. Return None if they have another shape."""
    stated = [at for at, text in enumerate(seen[:3]) if text.startswith(_APPLIES)]
    if kind not in TYPES or not stated:
        return None
    at = stated[-1]
    if at == 2 and not seen[1].startswith(WHY):
        return None
    label = _ID_AT_END.sub("", name)
    body, why = _body_and_why(label, seen[:at])
    exact = [text.removeprefix(_EXACTLY) for text in seen[at:] if text.startswith(_EXACTLY)]
    place = _exact_place(exact[0]) if exact else _worded_place(seen[at].removeprefix(_APPLIES))
    rest = [text for text in seen[at + 1 :] if not text.startswith((_EXACTLY, _OTHER_KEYS))]
    ruled_out = [text.removeprefix(RULED_OUT) for text in rest if text.startswith(RULED_OUT)]
    added_by_others = [text for text in rest if not text.startswith(RULED_OUT)]
    title = "" if titles.headline(body) in (name, label) else label
    fields = {"type": kind, "title": title, "why": why, "ruled_out": ruled_out}
    for text in (text for text in seen[at:] if text.startswith(_OTHER_KEYS)):
        try:
            fields |= _checked_keys(dict(json.loads(text.removeprefix(_OTHER_KEYS))))
        except (ValueError, TypeError, RecursionError):
            raise Refusal("its other keys are not a JSON object") from None
    return Observed("\n\n".join(filter(None, [body, *added_by_others])), fields, place)


def _checked_keys(keys: dict[str, Any]) -> dict[str, Any]:
    """Return those of the carried keys that are not at their defaults."""
    fields = validated(Fields, keys | {"type": "rule"})
    return fields.model_dump(include={*_CARRIED}, exclude_defaults=True, mode="json")


def _body_and_why(label: str, seen: Sequence[str]) -> tuple[str, str]:
    if not seen:
        return "", ""
    if len(seen) == 2:
        return seen[0], seen[1].removeprefix(WHY)
    if seen[0].startswith(WHY) and titles.headline(seen[0]) != label:
        return "", seen[0].removeprefix(WHY)
    return seen[0], ""


def _words_suffice(place: Place) -> bool:
    """Whether the place can be read back exactly from `str(place)`.

    That text does not tell a file from a folder, nor a comma in a name from one between names.
    """
    try:
        return _worded_place(str(place)) == place
    except Refusal:
        return False


def _worded_place(words: str) -> Place:
    if found := _WITH_GLOBS.fullmatch(words):
        return _checked("" if found[1] == _ROOT else found[1], found[2].split(", "))
    if words == _ROOT:
        return Place()
    paths = [_checked(path, []).scope for path in words.split(", ")]
    return Place.of([RepoPath(path, "." not in pathname.name_of(path)[1:]) for path in paths])


def _exact_place(text: str) -> Place:
    try:
        scope, *globs = json.loads(text)
    except (ValueError, TypeError, RecursionError):
        raise Refusal("its scope and globs are not a JSON list") from None
    return _checked(scope, globs)


def _checked(scope: str, globs: list[str]) -> Place:
    fields = validated(Fields, {"scope": scope, "match": globs})
    return Place(fields.scope, fields.match)
