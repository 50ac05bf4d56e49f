"""Renders the detail pane: an entry, its history, evidence or links, or an original."""

import os
from difflib import SequenceMatcher

from rich.console import RenderableType
from rich.text import Text

from memtui.store.curation import describing
from memtui.store.curation.entry_history import History
from memtui.store.entries import evidence
from memtui.store.entries.entry import Entry, day, signer
from memtui.store.entries.kinds import Status
from memtui.store.entries.naming import listed
from memtui.store.formats.discovery import Original
from memtui.store.repo.repository import Repository
from memtui.store.storage import said_again
from memtui.store.storage.catalog import Catalog
from memtui.tui.views import prose
from memtui.tui.views.prose import GAP, Labelled
from memtui.tui.views.rows import line, said

_MOST_SHOWN = 200_000
_CONTEXT = 1


def entry_view(repository: Repository, catalog: Catalog, entry: Entry) -> list[RenderableType]:
    if entry.problem:
        return withheld_view(repository, entry)
    blocks: list[RenderableType] = []
    if entry.context or not entry.body_leads:
        blocks.append(prose.heading(entry.context if entry.body_leads else entry.title))
    if said_again.of(repository, entry.id):
        blocks.append(said("Someone had to say this again; t turns to the Evidence.", "warning"))
    if entry.in_file and entry.in_file.lead_in:
        blocks += [said(entry.in_file.lead_in, "muted"), GAP]
    # What waits for approval is shown as written: rendering can hide text.
    blocks += prose.as_written(entry.body) if entry.is_proposal else prose.markdown(entry.body)
    details = [*describing.details(catalog, entry), *describing.whereabouts(repository, entry)]
    return [*blocks, GAP, *prose.labelled(details)]


def withheld_view(repository: Repository, entry: Entry) -> list[RenderableType]:
    return [
        said(f"Withheld from agents: {entry.problem}.", "error"),
        said(f"{repository.shown(entry.file)} is left as it is. Press E to mend it.", "muted"),
        GAP,
        *prose.raw(_text(repository.locate(entry.file)) if entry.digest else ""),
    ]


def history_view(history: History, *, marked: bool) -> list[RenderableType]:
    blocks: list[RenderableType] = []
    rail = said("│ ", "faint")
    by_id = {version.id: version for version in history.versions}
    for version in history.versions:
        blocks.append(_version_heading(version))
        notes = [said(f"Why: {version.why}")] if version.why else []
        if held := history.held(version):
            notes.append(said(f"Held {held}", "muted"))
        notes += [
            prose.changes(*_where_they_differ(by_id[old].body, version.body), marked=marked)
            for old in version.supersedes
            if old in by_id
        ]
        notes += [
            line(f"{event.date}  {event.summary}  {signer({'by': event.by})}", "muted")
            for event in history.events_of(version)
        ]
        notes += [
            Text.assemble(
                (commit.hash, "accent"),
                said(f"  {commit.date}  {commit.subject}  {commit.author}", "muted"),
            )
            for commit in history.commits_of(version)
        ]
        blocks += [Labelled(rail, note, rail) for note in notes]
        blocks.append(rail if version is not history.versions[-1] else GAP)
    return [*blocks, said(history.problem, "warning")] if history.problem else blocks


def _where_they_differ(old: str, new: str) -> tuple[str, str]:
    """Shorten each long run of lines that two texts share, so that the changes are in sight."""
    one, other = old.split("\n"), new.split("\n")
    for how, a, a_end, b, b_end in reversed(SequenceMatcher(None, one, other).get_opcodes()):
        if how == "equal" and a_end - a > 2 * _CONTEXT + 1:
            one[a + _CONTEXT : a_end - _CONTEXT] = other[b + _CONTEXT : b_end - _CONTEXT] = ["…"]
    return "\n".join(one), "\n".join(other)


def _version_heading(version: Entry) -> Labelled:
    stamp = version.verified or version.generated
    is_retired = version.status == Status.ARCHIVED
    parts = [
        line(day(stamp), "muted"),
        line(listed(version), "retired" if is_retired else "bold"),
        line(signer(stamp), "muted"),
    ]
    if version.status != Status.LIVE:
        parts.append(line(version.status_label, "muted"))
    dot = said("○ ", "muted") if is_retired else said("● ", "success")
    return Labelled(dot, Text("  ").join(filter(None, parts)))


def evidence_view(repository: Repository, entry: Entry) -> list[RenderableType]:
    blocks: list[RenderableType] = []
    bar = said("▏ ", "faint")
    for source in entry.sources[:50]:
        blocks.append(line(source.get("resource", ""), "primary"))
        if quote := source.get("quote"):
            blocks.append(Labelled(bar, said(quote, "italic"), bar))
        if cited := evidence.excerpt(repository, source):
            if cited.problem:
                blocks.append(said(f"Not shown: {cited.problem}.", "warning"))
            else:
                blocks.append(prose.Code(cited.code, _lexer(cited.path), cited.first))
        blocks.append(GAP)
    for again in said_again.of(repository, entry.id)[:20]:
        blocks.append(line(f"Seems to have been said again on {again.at[:10]}", "warning"))
        blocks += [Labelled(bar, said(said_again.words(repository, again), "italic"), bar), GAP]
    return blocks or [said("No evidence is recorded for this entry.", "muted")]


def links_view(linked: list[tuple[Entry, str]]) -> list[RenderableType]:
    rows = [Text.assemble(line(listed(entry)), "  ", line(how, "muted")) for entry, how in linked]
    hint = "L jumps to one." if rows else "No entry is related, or names the same files or code."
    return [*rows, said(hint, "muted")]


def original_view(repository: Repository, original: Original, taken: bool) -> list[RenderableType]:
    hint = "Imported; i brings in what is new." if taken else "Press i to import it as proposals."
    return [
        said(f"Only tracked Markdown is read in place. {hint}", "muted" if taken else "warning"),
        GAP,
        *prose.raw(_text(repository.locate(original.path))),
    ]


def _lexer(path: str) -> str:
    # Guessing from the file's name would load every lexer that pygments has.
    return os.path.splitext(path)[1][1:] or "text"


def _text(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(_MOST_SHOWN)
    except OSError:
        return ""
