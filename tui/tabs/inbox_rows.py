"""The Inbox's rows: groups of proposals and of offers, and their headings."""

from functools import lru_cache
from typing import NamedTuple

from rich.text import Text

from memtui.store.entries.entry import Entry, signer
from memtui.store.entries.evidence import imported_from
from memtui.store.entries.kinds import EntryType
from memtui.store.formats.discovery import FileKind, recognise
from memtui.store.repo import layout
from memtui.store.repo.place import Place
from memtui.store.storage.catalog import Catalog
from memtui.store.team.receiving.offer import IDLE_DAYS, Offer
from memtui.store.text.plain import shorten
from memtui.tui.views import triage
from memtui.tui.views.rows import justified, line


class Group(NamedTuple):
    source: str
    scope: str
    proposals: list[Entry]
    is_folded: bool = False


class TeamGroup(NamedTuple):
    offers: list[Offer]
    is_idle: bool = False
    is_folded: bool = False


InboxRow = Entry | Group | Offer | TeamGroup


LOW, SET_ASIDE, _SKILLS = "low scorers", "those set aside", "skills"
_DOUBTS = {
    "novelty": "similar",
    "quality": "wording?",
    "provenance": "evidence?",
    "scope": "scope?",
    "sensitivity": "risky?",
}


def source_of(proposal: Entry) -> str:
    if proposal.problem:
        return "files that cannot be read"
    file = imported_from(proposal)
    if file and proposal.type == EntryType.SKILL and kind_of(file) == FileKind.SKILL:
        return _SKILLS
    return file or signer(proposal.generated) or "an unnamed writer"


@lru_cache(maxsize=1000)
def kind_of(source: str) -> FileKind | None:
    if source == _SKILLS:
        return FileKind.SKILL
    original = recognise(source)
    return original.kind if original else None


def team_heading(row: TeamGroup, width: int) -> Text:
    left = line("Team", "key").append(" ").append(line("→ from fetched branches", "muted"))
    if row.is_idle:
        sign = "▸" if row.is_folded else "▾"
        left = line(f"{sign} Team: branches idle for {IDLE_DAYS} days", "warning")
    return justified(left, line(str(len(row.offers)), "muted"), width)


def row_key(row: InboxRow) -> str:
    if isinstance(row, Offer | TeamGroup):
        return row.name if isinstance(row, Offer) else f"team {row.is_idle}"
    return row.file if isinstance(row, Entry) else f"{row.scope}\n{row.source}"


def heading(row: Group, width: int) -> Text:
    left = line(row.source, "key")
    if row.source == LOW:
        left = line(LOW, "warning")
    elif row.source == SET_ASIDE:
        left = line(f"{'▸' if row.is_folded else '▾'} {SET_ASIDE}", "warning")
    elif not row.source.startswith(row.scope + "/"):
        left.append(" ").append(line(f"→ {Place(row.scope)}", "muted"))
    return justified(left, line(str(len(row.proposals)), "muted"), width)


def proposal_row(catalog: Catalog, proposal: Entry, doubt: str, width: int) -> Text:
    """Render a proposal with its remarks. `doubt` names the gate's check that it did worst in."""
    notes = [triage.target_tag(catalog, proposal)]
    if proposal.is_mine:
        notes.append(line("mine", "primary"))
    if proposal.folder == layout.SET_ASIDE:
        notes.append(line(shorten((proposal.rejected or {}).get("why", ""), width // 2), "muted"))
    if proposal.supersedes:
        notes.append(line("replaces", "accent"))
    notes.append(line(_DOUBTS.get(doubt, doubt), "warning"))
    if not (proposal.title or proposal.body) and (target := catalog.by_id.get(proposal.target)):
        proposal = proposal._replace(headline=target.headline)
    return triage.proposal_row(proposal, width, Text(" ").join(filter(None, notes)))
