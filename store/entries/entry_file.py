"""Parses an entry's file into an `Entry`, and rewrites it with the smallest change.

pydantic and PyYAML are imported where they are used: archiving a file needs neither.
"""

import os
import re
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from string import ascii_lowercase, digits
from typing import TYPE_CHECKING, Any

from memtui.store.entries import keys
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import (
    PRIORITIES,
    TYPES,
    Action,
    Enforcement,
    EntryType,
    Priority,
    Status,
)
from memtui.store.entries.origin import MINE, STORE, Origin
from memtui.store.errors import Refusal
from memtui.store.repo import layout, pathname
from memtui.store.text import front_matter, titles
from memtui.store.text.plain import decode, digest

if TYPE_CHECKING:
    from memtui.store.entries.schema import Borrowed, Fields, Schema

_COPIED = [key for key in keys.ALL if key in Entry._fields]
_STATUS_IN = {
    layout.SHARED: Status.PROPOSED,
    layout.INBOX: Status.PROPOSED,
    layout.REJECTED: Status.REJECTED,
    layout.DECLINED: Status.REJECTED,
    layout.APPROVED: Status.APPROVED,
    layout.SET_ASIDE: Status.SET_ASIDE,
}
_NAMES = "|".join(sorted(keys.ALL)).replace("_", r"\\?[_-]")
_KEY = rf"[\"']?(?:{_NAMES})[\"']?:(?!\S)"
_BREAK = r"\s*+(?:[-_*] *+){3,}+(?![^\r\n])"
# What YAML becomes as Markdown: a comment or the last lines a heading, a list, or lines of keys.
_WAS_YAML = r"#|[-*+] |[ \t]|[^\s:]++(?: [^\s:]++)?:(?!\S)"
_CONFLICT = re.compile(r"(?m)^(?:<{7,}|>{7})(?: |$)")


def new_id() -> str:
    return _id_from(os.urandom(8))


def _id_from(data: bytes) -> str:
    alphabet = ascii_lowercase + digits
    return ascii_lowercase[data[0] % 26] + "".join(alphabet[byte % 36] for byte in data[1:8])


def derived_id(file: str) -> str:
    """Derive an id from the path, for a file that states none. Archiving by hand keeps it."""
    path = file.replace(f"/{layout.ARCHIVE}/", "/")
    return _id_from(sha256(path.encode(errors="surrogateescape")).digest())


def states_id(text: str) -> bool:
    """Whether the text has an `id` key."""
    from memtui.store.text import yaml_keys

    return bool(yaml_keys.read(front_matter.split(text).head).get("id"))


def file_name(entry: Entry) -> str:
    return f"{titles.slug(entry.headline)}-{entry.id}.md".lstrip("-")


def read(file: str, data: bytes, origin: Origin = STORE) -> Entry:
    """Parse a file's bytes into an entry. If that fails, return a withheld one with the reason."""
    if origin.is_read_only:  # Its digest is pinned, and must not depend on the checkout.
        data = data.replace(b"\r\n", b"\n")
    try:
        return parse(file, decode(data), digest(data), origin)
    except Refusal as refusal:
        return withheld(file, str(refusal), digest(data), origin)


def withheld(file: str, problem: str, file_digest: str = "", origin: Origin = STORE) -> Entry:
    """Return the entry that stands in for a file that cannot be used, with the `problem`."""
    folder, name = pathname.parent(file), pathname.name_of(file)
    scope = "" if folder in layout.PROPOSAL_FOLDERS else origin.scope_of(folder)
    return Entry(
        derived_id(file),
        file,
        file_digest,
        scope,
        origin=origin.name,
        status=Status.WITHHELD,
        headline=name,
        problem=problem,
    )


def parse(file: str, text: str, file_digest: str = "", origin: Origin = STORE) -> Entry:
    """Parse a file's text into an entry, or raise a `Refusal` that says what is wrong."""
    from memtui.store.entries.schema import Borrowed, Fields, validated
    from memtui.store.text import yaml_keys

    if marker := _CONFLICT.search(text):
        line = text.count("\n", 0, marker.start()) + 1
        raise Refusal(f"line {line} is a merge conflict marker; keep one side, without the markers")
    document = front_matter.split(text)
    written = yaml_keys.read(document.head)
    _refuse_if_flattened(text, written)
    fields = validated(Fields, written)
    folder = pathname.parent(file)
    if folder in layout.PROPOSAL_FOLDERS:
        status, scope = _STATUS_IN[folder], fields.scope
        origin = MINE if fields.origin == MINE.name else origin
    else:
        status = Status.ARCHIVED if layout.is_archive(folder) else Status.LIVE
        scope = origin.scope_of(folder)
    if status == Status.LIVE:
        # A merge can carry a proposal into scopes/, where it would pass for approved.
        for key in ("scope", "action"):
            if key in written:
                raise Refusal(f"it has the key `{key}`, so it is a proposal that nobody approved")
        if fields.status in ("draft", "deprecated"):
            raise Refusal(f"it is marked `status: {fields.status}`")
    title = fields.title or document.top.strip("# ")
    if not (document.body or title or fields.action != Action.ADD):
        raise Refusal("an entry needs some text")
    context, headline, body_leads = titles.parts(title, document.body)
    values = {key: getattr(fields, key) for key in _COPIED}
    values.update(
        {key: _plain(values[key]) for key in ("forbid", "generated", "verified", "rejected")},
        sources=tuple(source.model_dump(exclude_defaults=True) for source in fields.sources),
        events=tuple(event.model_dump(exclude_defaults=True) for event in fields.events),
        id=fields.id or derived_id(file),
        status=status,
        scope=scope,
        title=title,
        origin=origin.name,
    )
    entry = Entry(
        **values,
        file=file,
        digest=file_digest,
        body=document.body,
        retired=fields.status == "deprecated",
        context=context,
        headline=headline or f"{fields.action} {fields.target}",
        body_leads=body_leads,
        order=_order(fields, headline),
    )
    if origin.is_mine and written.get("borrowed") and folder not in layout.PROPOSAL_FOLDERS:
        return _as_a_copy(entry, validated(Borrowed, written["borrowed"]))
    return entry


def _as_a_copy(entry: Entry, tie: "Borrowed") -> Entry:
    worked_out = {
        "is_edited": bool(tie.copied) and tie.copied != as_copied(entry),
        # Its id wherever the team has its own.
        "other_id": derived_id(f"borrowed {entry.id}"),
        # `copy_history` has the say on the rest.
        "settled_by": "",
        "rival": "",
        "has_ended": False,
        "is_overtaken": False,
        "merged_body": "",
        "at_fork": {},
        "reviewed": {},
    }
    return entry._replace(
        borrowed=tie.model_dump() | worked_out,
        enforce=entry.enforce if tie.is_own else Enforcement.WARN,  # No review has approved it.
        status=Status.ARCHIVED if tie.retires else entry.status,
    )


def as_copied(entry: Entry) -> str:
    """Return a digest by which to tell that a person has edited a copy."""
    return digest(f"{entry.version}{entry.related}".encode())


def tie_as_written(copy: Entry) -> dict[str, Any]:
    """Return a copy's `borrowed` key without what is worked out on reading."""
    from memtui.store.entries.schema import Borrowed

    return {k: v for k, v in (copy.borrowed or {}).items() if v and k in Borrowed.model_fields}


def _refuse_if_flattened(text: str, written: Mapping[str, Any]) -> None:
    """Refuse front matter that a formatter has made prose of, or whose indents it has removed."""
    if not written and _is_flattened(text):
        raise Refusal(
            "its front matter has been turned into Markdown, as some formatters do; "
            "restore the file with git, and keep .memory/ away from that formatter"
        )
    if "forbid" not in written:
        return
    from memtui.store.entries.schema import Forbid

    if loose := [key for key in Forbid.model_fields if key in written]:
        raise Refusal(f"`{loose[0]}` stands beside `forbid`; indent it, so that it is part of it")


def _is_flattened(text: str) -> bool:
    """Whether one of our keys stands between an opening thematic break and the real text."""
    if not (opening := re.match(_BREAK, text)):
        return bool(re.match(rf"(?i)\s*+(?:#++ )?id: \w{{8}}\s++{_KEY}", text))
    for block in re.split(r"\n(?:[ \t]*+\n)++", text[opening.end() :].strip()):
        if not re.match(_WAS_YAML, block):
            return bool(re.search(f"(?im)^{_KEY}", block))
        if re.search(rf"(?i)(?<!\S){_KEY}", block):
            return True
    return False


def rewrite(text: str, updates: Mapping[str, Any], body: str | None = None) -> str:
    """Return the file's text with these keys set. A key set to its default or None is removed."""
    from memtui.store.text import yaml_keys

    document = front_matter.split(text)
    updates = {key: None if _is_default(key, value) else value for key, value in updates.items()}
    head = yaml_keys.change(document.head, updates, keys.ALL)
    body = document.body if body is None else front_matter.trim(body.replace("\r\n", "\n"))
    return str(document._replace(head=head, body=body))


def _is_default(key: str, value: Any) -> bool:
    # A proposal for the root still says so: that key is what keeps it from passing as approved.
    return key != "scope" and (not value or value == _defaults().get(key))


@cache
def _defaults() -> dict[str, Any]:
    from memtui.store.entries.schema import Fields

    return {key: field.default for key, field in Fields.model_fields.items()}


def _plain(model: "Schema | None") -> dict[str, Any] | None:
    return (model.model_dump(exclude_defaults=True) or None) if model else None


def _order(fields: "Fields", headline: str) -> str:
    """Return the key that sorts an entry within its scope.

    Priority comes first; then what people wrote, by type; then imports in their original's order.
    """
    # A guide keeps its place among its author's other sections, whatever its priority.
    rank = PRIORITIES.index(Priority.NORMAL if fields.type == EntryType.GUIDE else fields.priority)
    for source in fields.sources:
        if source.digest and (found := re.fullmatch(r"(.*)#L(\d+)\S*", source.resource)):
            return f"{rank}1{found[1]}\n{found[2]:0>8}{fields.part}"
    return f"{rank}0{TYPES.index(fields.type)}{fields.part or headline.lower()}"
