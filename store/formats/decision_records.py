"""Reads decision logs and architecture decision records, as one candidate for each decision."""

import re
from typing import Any

from memtui.store.entries.kinds import EntryType
from memtui.store.formats import loose_front_matter, notes, record_status, records
from memtui.store.formats.candidate import Candidate, Reading, dated
from memtui.store.formats.records import DATE, NUMBER, Record
from memtui.store.text import titles
from memtui.store.text.plain import fold, items

# A decision longer than this was never part of every prompt, so it is offered by name.
_PUSHED_BYTES = 2000
TASKS = ("design", "architecture")

_NUMBERED = re.compile(rf"\W*+(?:{NUMBER}|(\d{{1,4}})[.:] )")
_LOGGED = re.compile(rf"(?s)\W{{0,2}}({DATE})[*\]]{{0,2}} *[·•:|—–-]+[* ]*(.+)")
_REFERENCE = re.compile(rf"(?<![\w.-])([\w.-]+)\.md\b|\b{NUMBER}|\[#?(\d{{1,5}})[\].]")
# These must be all that is said. With any other word, part of the decision may still hold.
_ENDED = re.compile(rf"(?i)(?:super[sc]eded|deprecated|rejected)(?: by {NUMBER})?\.?")
_REPLACES = re.compile(rf"(?im)^[-*+ ]*+super[sc]edes[*:]*+ +{NUMBER}\.? *$")
_DAY = re.compile(rf"(?im)^[-*+ ]*+(?:date|datum|fecha|日期|日付)[*:： ]++({DATE})")
_LABEL = re.compile(
    r"(?i)(?:\n[\s*+-]*|\s[·•|]\s*)\**"
    r"(why|ruled[ _-]out|status|supersedes|replaces|superseded by)\**[:：]\**\s*"
)


def read_record(path: str, text: str) -> Reading:
    """Read one decision record as a reference, with its status as written in its title."""
    fields, body = loose_front_matter.take(text)
    if not body.strip():
        return Reading([])
    title = record_status.titled(
        notes.title_of(path, body, fields), record_status.of_record(body, fields)
    )
    number = re.match(r"(?i)(?:adr[-_]?)?(\d{1,5})(?!\d|-\d\d-)", notes.stem(path))
    names = [notes.stem(path), *([f"#{int(number[1])}"] if number else [])]
    written = {"type": EntryType.REFERENCE, "title": title, **_day(body, fields.get("date", ""))}
    found = Candidate.whole(text, written)
    return Reading([found._replace(names=names, links={"related": _references(body)})])


def read_log(text: str) -> Reading:
    """Read a file of many decisions, each a heading, a list item or a table row."""
    found = records.cut(text)
    return Reading([_headed(record) if record.section else _listed(record) for record in found])


def _headed(record: Record) -> Candidate:
    found = record.candidate(EntryType.DECISION)
    status = record_status.named(record.text, {}) if record.trail and not record.is_preamble else ""
    title = record_status.titled(found.fields["title"], status)
    fields = {**found.fields, "title": title, **_day(record.text, "")}
    if len(record.text.encode()) > _PUSHED_BYTES:
        fields["when"] = list(TASKS)
    links = {
        "related": _references(record.text),
        "supersedes": [f"#{int(number)}" for number in _REPLACES.findall(record.text)],
    }
    if _ENDED.fullmatch(status):
        fields["status"], links["superseded_by"] = "deprecated", _references(status)
    number = _NUMBERED.match(record.trail[-1].text) if record.trail else None
    names = [f"#{int(number[1] or number[2])}"] if number else []
    return found._replace(fields=fields, names=names, links=links)


def _listed(record: Record) -> Candidate:
    """Read an item such as `2026-09-30 · Postgres`, with `why: … · ruled out: …` beneath it."""
    # Struck out whole, it is retired. A few struck words are only a correction.
    opening = record.text.partition("\n")[0]
    is_struck = bool(re.fullmatch(rf"(?:(?:{DATE})\W*?)?~~[^~]+~~", opening))
    logged = _LOGGED.fullmatch(record.text.replace("~~", "", 2) if is_struck else record.text)
    if not (logged and (day := dated(logged[1]))):
        return record.candidate(EntryType.DECISION)
    said, *parts = _LABEL.split(logged[2])
    values: dict[str, str] = {}
    for label, value in zip(parts[::2], parts[1::2], strict=True):
        label = re.sub("[_-]", " ", label.lower())
        values[label] = "; ".join(filter(None, (values.get(label), fold(value))))
    why, ruled_out = values.pop("why", ""), values.pop("ruled out", "")
    text = "\n".join([said.strip(), *(f"{label}: {value}" for label, value in values.items())])
    found = record._replace(text=text).candidate(EntryType.DECISION)
    fields = {**found.fields, **day, "why": why}
    fields["ruled_out"] = items(ruled_out, ";" if ";" in ruled_out or "(" in ruled_out else ",")
    if is_struck or "superseded by" in values or _ENDED.fullmatch(values.get("status", "")):
        fields["status"] = "deprecated"
    links = {
        "supersedes": _names_in(values.get("supersedes") or values.get("replaces", "")),
        "superseded_by": _names_in(values.get("superseded by", "")),
    }
    names = [titles.plain(said).lower().strip(" ."), logged[1]]
    return found._replace(fields=fields, names=names, links=links)


def _names_in(text: str) -> list[str]:
    """Return the names by which the text may refer to a logged decision: its words and dates."""
    return [text.lower().strip(' ."“”'), *re.findall(DATE, text)] if text else []


def _day(body: str, stated: object) -> dict[str, Any]:
    found = _DAY.search(body)
    return dated(str(stated or (found[1] if found else "")))


def _references(text: str) -> list[str]:
    return [
        file.lower() or f"#{int(number or bracketed)}"
        for file, number, bracketed in _REFERENCE.findall(text)
    ]
