"""Writes and reads memtui's exports: Markdown, JSONL, or an Open Knowledge Format bundle."""

import json
import posixpath
import re
from collections.abc import Mapping, Sequence
from typing import Any

from memtui.store.entries import entry_file, keys
from memtui.store.entries.entry import Entry
from memtui.store.entries.keys import Role
from memtui.store.entries.kinds import Status
from memtui.store.entries.schema import Event, Fields, validated
from memtui.store.errors import Refusal
from memtui.store.formats.candidate import Candidate, Reading
from memtui.store.repo import layout, pathname
from memtui.store.repo.place import Place
from memtui.store.text import front_matter, json_lines, yaml_keys
from memtui.store.text.markdown import escaped
from memtui.store.text.plain import visible, whole_characters

MARK = "memtui_export"
MARKDOWN_MARK = "<!-- memtui export -->"
_ENTRY = re.compile(r"(?ms)^<!-- entry (\{[^\n]*\}) --> *\n(.*?)(^<!-- /entry --> *$|\Z)")
_KEPT = keys.having(Role.EXPORTED)


def write_jsonl(records: Sequence[Mapping[str, Any]]) -> str:
    return "".join(json.dumps({MARK: 1, **record}) + "\n" for record in records)


def read_jsonl(text: str) -> Reading:
    candidates, problems, loose = [], [], []
    for line, record in json_lines.records(text):
        try:
            if isinstance(record, str):
                raise Refusal(record)
            if "event" in record:
                loose.append(_event(record["event"]))
                continue
            fields: dict[str, Any] = {"id": record.get("id")}
            if str(record.get("status")).strip().lower() == "archived":
                fields["status"] = "deprecated"
            events = record.get("events")
            if not isinstance(events, list):
                events = []
            fields["events"] = [_event(event) for event in events]
            candidates.append(_candidate(str(record.get("text", "")), line, record, fields))
        except Refusal as refusal:
            problems.append(f"line {line}: {refusal}")
    return Reading(candidates, problems, events=loose)


def write_markdown(entries: Sequence[Entry]) -> str:
    parts, scope = [f"{MARKDOWN_MARK}\n# Memory\n"], None
    for entry in entries:
        if entry.scope != scope:
            scope = entry.scope
            parts.append(f"## {scope + '/' if scope else 'Everywhere'}\n")
        fields = {key: value for key in _KEPT if (value := getattr(entry, key))}
        hidden = json.dumps(fields).replace("-->", "--\\u003e")
        only = f", only {', '.join(entry.match)}" if entry.match else ""
        facts = [f"{entry.type.capitalize()}{only}."]
        if entry.why:
            facts.append(f"Why: {entry.why}")
        if entry.ruled_out:
            facts.append(f"Ruled out: {'; '.join(entry.ruled_out)}.")
        body = entry.body.replace("<!-- /entry", "<!-- \\/entry")
        parts.append(f"### {entry.label}\n\n<!-- entry {hidden} -->\n{body}\n<!-- /entry -->\n")
        parts.append(" ".join(facts) + "\n")
    return visible("\n".join(parts))


def read_markdown(text: str) -> Reading:
    candidates, problems, line, at = [], [], 1, 0
    for found in _ENTRY.finditer(text):
        line, at = line + text.count("\n", at, found.start()), found.start()
        try:
            if not found[3]:
                raise Refusal("the entry has no closing <!-- /entry --> line")
            fields = json.loads(whole_characters(found[1]))
            whole = entry_file.rewrite("", fields, found[2].replace("<!-- \\/entry", "<!-- /entry"))
            candidates.append(_candidate(whole, line, fields, {"id": fields.get("id")}))
        except (ValueError, RecursionError, Refusal) as error:
            problems.append(f"line {line}: {error}")
    return Reading(candidates, problems)


def write_bundle(entries: Sequence[tuple[Entry, str]], events: Sequence[Event]) -> dict[str, str]:
    """Return a bundle's texts by path: a file for each entry, an index for each folder, the log."""
    files: dict[str, str] = {}
    indexes: dict[str, dict[str, str]] = {"": {}}
    for entry, text in entries:
        name = pathname.join(entry.scope, entry_file.file_name(entry))
        fields = {"id": entry.id, "scope": entry.scope or ".", "title": entry.label}
        if entry.status == Status.ARCHIVED:
            fields["status"] = "deprecated"
        document = front_matter.split(entry_file.rewrite(text, fields))
        # The format requires a type, so here even the default is written.
        head = yaml_keys.change(document.head, {"type": entry.type}, keys.ALL)
        files[name] = str(document._replace(head=head, top=""))
        if entry.status == Status.LIVE:
            indexes.setdefault(entry.scope, {})[pathname.name_of(name)] = entry.label
            for folder in pathname.ancestors(entry.scope)[1:]:
                link = f"{pathname.name_of(folder)}/index.md"
                indexes.setdefault(pathname.parent(folder), {})[link] = (
                    f"{pathname.name_of(folder)}/"
                )
    for folder, links in indexes.items():
        listed = (f"* [{escaped(visible(label))}](<{link}>)\n" for link, label in links.items())
        files[posixpath.join(folder, "index.md")] = f"# {folder or 'Memory'}\n\n{''.join(listed)}"
    files["index.md"] = '---\nokf_version: "0.2"\n---\n' + files["index.md"]
    days: dict[str, str] = {}
    for event in reversed(events):
        days[event.date] = days.get(event.date, "") + f"* {escaped(visible(event.summary))}\n"
    files["log.md"] = "# Log\n" + "".join(f"\n## {day}\n\n{lines}" for day, lines in days.items())
    return files


def read_concept(text: str) -> Reading:
    fields = yaml_keys.read(front_matter.split(text).head)
    return Reading([_candidate(text, 1, fields, {"id": fields.get("id")})])


def _event(record: Any) -> dict[str, str]:
    return validated(Event, record).model_dump(exclude_defaults=True)


def _candidate(
    text: str, line: int, record: Mapping[str, Any], fields: dict[str, Any]
) -> Candidate:
    scope = validated(Fields, {"scope": record.get("scope")}).scope
    fields["id"] = validated(Fields, {"id": fields["id"]}).id
    entry = entry_file.parse(f"{layout.INBOX}/new.md", text)
    return Candidate(entry.body, line, line, fields, Place(scope, entry.match), text=text)
