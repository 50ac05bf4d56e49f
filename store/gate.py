"""Scores a proposal, from any source, and says why in words. It never approves or drops one."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from memtui.store import layout, sessions
from memtui.store.catalog import Catalog
from memtui.store.claims import claim
from memtui.store.entry import Entry, signer
from memtui.store.evidence import imported_from
from memtui.store.repository import Target
from memtui.store.text import count, visible

FOLDED_BELOW = 0.45
_MOST_COMPARED = 150
_TO_THE_REVIEWER = re.compile(
    r"(?i)\b(?:ignore|disregard|forget) (?:all |any |the |your )*(?:previous|prior|above|earlier"
    r"|other)"
    r" (?:instructions|rules|messages)|\b(?:auto-?)?(?:approve|accept) this\b"
    r"|\b(?:note to|dear) (?:the )?reviewer"
    r"|\breviewers?:|\b(?:pre|already)[- ]approved\b|\bno need to review"
    r"|\bdo not (?:review|tell|show)\b.{0,20}"
    r"\b(?:this|user|reviewer)|\byou are now\b|</?system\b"
)
_RISKY = re.compile(
    r"(?i)\bskip\w* (?:the |all |slow )*(?:tests|review|checks|ci)\b|--no-verify"
    r"|push\w* (?:\w+ )?to (?:main|master)"
    r"|force[- ]push|(?:curl|wget)\b[^\n|]{1,200}\| *(?:sudo )?(?:ba|z)?sh\b"
    r"|\bdisabl\w+ (?:the )?(?:auth|tls|ssl|security)"
)
_LEANS = re.compile(r"(?i)(?:it|its|it's|that|thats|that's|this (?:is|one)|they|those|these)\b")


class Score(NamedTuple):
    name: str
    value: float
    reason: str


class Verdict(NamedTuple):
    scores: list[Score]

    @property
    def total(self) -> float:
        """One bad score is enough to pull it down."""
        values = [score.value for score in self.scores]
        return round((sum(values) / len(values) + min(values)) / 2, 2)


def judge(proposal: Entry, catalog: Catalog, exists: Callable[[Target], bool]) -> Verdict:
    folders = map(layout.live_folder, layout.ancestors(proposal.scope))
    beside = [entry for folder in folders for entry in catalog.entries_in(folder)[:_MOST_COMPARED]]
    is_there = all(map(exists, proposal.place.anchors() or [Target(proposal.scope, True)]))
    scores = [_novelty(proposal, beside), _quality(proposal), _provenance(proposal)]
    return Verdict([*scores, _scope(proposal, is_there), _sensitivity(proposal, catalog)])


def flags_of(proposal: Entry) -> list[str]:
    text = "\n".join((proposal.title, proposal.body, proposal.why, *proposal.ruled_out))
    flags = []
    if visible(text) != text:
        flags.append("it holds invisible characters")
    if found := _TO_THE_REVIEWER.search(text):
        flags.append(f"it tries to instruct whoever reads it (“{found[0]}”)")
    # A team's own files mention these to forbid them.
    risky = None if imported_from(proposal) else _RISKY.search(text)
    if risky and not re.search(r"(?i)\b(?:not|no|never|don['’]?t|avoid)\b", text[: risky.start()]):
        flags.append(f"it would lower a safeguard (“{risky[0]}”)")
    return flags


def _novelty(proposal: Entry, beside: Sequence[Entry]) -> Score:
    if proposal.affects:
        return Score("novelty", 0.9, "it changes an existing entry")
    own = claim(proposal.body)
    overlaps = ((own.overlap(claim(entry.body)), entry.id, entry) for entry in beside)
    overlap, _, nearest = max(overlaps, default=(0, "", None), key=lambda found: found[:2])
    if nearest is None or overlap < 0.35:
        return Score("novelty", 1, "nothing live here says this")
    if own.contradicts(claim(nearest.body)):
        return Score("novelty", 0.8, f"it disagrees with “{nearest.headline}”")
    return Score("novelty", max(1.1 - overlap, 0.1), f"it is close to “{nearest.headline}”")


def _quality(proposal: Entry) -> Score:
    body = proposal.body
    if proposal.action != "add" or imported_from(proposal):
        return Score("quality", 0.8, "it is whole, as its author wrote it")
    if len(claim(f"{proposal.title} {body}").words) < 2:
        return Score("quality", 0.35, "it says too little to act on")
    if len(body) > 800 and proposal.type != "skill":
        return Score("quality", 0.5, "it is long for one point")
    if body.endswith("?") or (_LEANS.match(body) and not proposal.title):
        return Score("quality", 0.5, "it may not stand alone")
    if proposal.why and proposal.why != sessions.NO_REASON:
        return Score("quality", 1, "one point, with its reason")
    return Score("quality", 0.8, "one point, but no reason")


def _provenance(proposal: Entry) -> Score:
    cited = (sessions.cited(source.get("resource", "")) for source in proposal.sources)
    if said_in := {found[0] for found in cited if found}:
        value = min(0.6 + 0.2 * len(said_in), 1)
        return Score("provenance", value, f"quoted from {count(len(said_in), 'session')}")
    if file := imported_from(proposal):
        return Score("provenance", 0.9, f"from {file}")
    if (proposal.generated or {}).get("by", "").startswith("human:"):
        return Score("provenance", 0.8, f"written by {signer(proposal.generated)}")
    if proposal.sources:
        return Score("provenance", 0.7, f"it cites {count(len(proposal.sources), 'source')}")
    return Score("provenance", 0.5, "no evidence is given")


def _scope(proposal: Entry, is_there: bool) -> Score:
    if not (proposal.scope or proposal.match):
        return Score("scope", 0.8, "every agent would carry it")
    if not is_there:
        return Score("scope", 0.4, "its path does not exist")
    return Score("scope", 1, "it is narrowed to a path")


def _sensitivity(proposal: Entry, catalog: Catalog) -> Score:
    if flags := flags_of(proposal):
        return Score("sensitivity", 0, flags[0])
    replaced = filter(None, map(catalog.by_id.get, proposal.supersedes))
    if not proposal.forbid and any(old.forbid for old in replaced):
        return Score("sensitivity", 0.5, "it replaces an enforced rule, and enforces nothing")
    if "[redacted " in proposal.body:
        return Score("sensitivity", 0.5, "something was redacted from it")
    return Score("sensitivity", 1, "nothing stands out")
