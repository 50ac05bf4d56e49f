"""Scores a proposal, from any source, and says why in words. It never approves or drops one."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from memtui.store.entries.entry import Entry, signer
from memtui.store.entries.evidence import imported_from
from memtui.store.entries.kinds import Action, EntryType
from memtui.store.repo import pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.storage import sessions
from memtui.store.storage.catalog import Catalog
from memtui.store.text.plain import count, visible
from memtui.store.text.secrets import has_redactions
from memtui.store.text.similarity import ALIKE, claim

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


class Criterion(NamedTuple):
    """One aspect of a proposal, scored from 0 to 1, with the reason."""

    name: str
    value: float
    reason: str


class TriageScore(NamedTuple):
    scores: list[Criterion]

    @property
    def total(self) -> float:
        """The overall score: halfway between the mean and the worst, so one bad score tells."""
        values = [score.value for score in self.scores]
        return round((sum(values) / len(values) + min(values)) / 2, 2)


def judge(proposal: Entry, catalog: Catalog, exists: Callable[[RepoPath], bool]) -> TriageScore:
    """Score a proposal for novelty, quality, provenance, scope and sensitivity."""
    folders = (
        origin.live_folder(scope)
        for scope in pathname.ancestors(proposal.scope)
        for origin in catalog.origins
    )
    beside = [entry for folder in folders for entry in catalog.entries_in(folder)[:_MOST_COMPARED]]
    is_there = all(map(exists, proposal.place.anchors() or [RepoPath(proposal.scope, True)]))
    scores = [_novelty(proposal, beside), _quality(proposal), _provenance(proposal)]
    return TriageScore([*scores, _scope(proposal, is_there), _sensitivity(proposal, catalog)])


def flags_of(proposal: Entry) -> list[str]:
    """Return warnings about a proposal: hidden characters, injected orders or risky advice."""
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


def _novelty(proposal: Entry, beside: Sequence[Entry]) -> Criterion:
    if proposal.affects:
        return Criterion("novelty", 0.9, "it changes an existing entry")
    own = claim(proposal.body)
    scored = ((own.likeness(claim(entry.body)), entry.id, entry) for entry in beside)
    likeness, _, nearest = max(scored, default=(0, "", None), key=lambda found: found[:2])
    if nearest is None or likeness < ALIKE:
        return Criterion("novelty", 1, "nothing live here says this")
    if own.contradicts(claim(nearest.body)):
        return Criterion("novelty", 0.8, f"it may disagree with “{nearest.headline}”")
    # Never low enough to fold it away: what is most like an entry may be its opposite.
    return Criterion("novelty", max(1.25 - likeness, 0.5), f"it is close to “{nearest.headline}”")


def _quality(proposal: Entry) -> Criterion:
    body = proposal.body
    if proposal.action != Action.ADD or imported_from(proposal):
        return Criterion("quality", 0.8, "it is whole, as its author wrote it")
    if len(claim(f"{proposal.title} {body}").words) < 2:
        return Criterion("quality", 0.35, "it says too little to act on")
    if len(body) > 800 and proposal.type != EntryType.SKILL:
        return Criterion("quality", 0.5, "it is long for one point")
    if body.endswith("?") or (_LEANS.match(body) and not proposal.title):
        return Criterion("quality", 0.5, "it may not stand alone")
    if proposal.why:
        return Criterion("quality", 1, "one point, with its reason")
    return Criterion("quality", 0.8, "one point, but no reason")


def _provenance(proposal: Entry) -> Criterion:
    cited = (sessions.cited(source.get("resource", "")) for source in proposal.sources)
    if said_in := {found[0] for found in cited if found}:
        value = min(0.6 + 0.2 * len(said_in), 1)
        return Criterion("provenance", value, f"quoted from {count(len(said_in), 'session')}")
    if file := imported_from(proposal):
        return Criterion("provenance", 0.9, f"from {file}")
    if (proposal.generated or {}).get("by", "").startswith("human:"):
        return Criterion("provenance", 0.8, f"written by {signer(proposal.generated)}")
    if proposal.sources:
        return Criterion("provenance", 0.7, f"it cites {count(len(proposal.sources), 'source')}")
    return Criterion("provenance", 0.5, "no evidence is given")


def _scope(proposal: Entry, is_there: bool) -> Criterion:
    if not (proposal.scope or proposal.match):
        return Criterion("scope", 0.8, "every agent would carry it")
    if not is_there:
        return Criterion("scope", 0.4, "its path does not exist")
    return Criterion("scope", 1, "it is narrowed to a path")


def _sensitivity(proposal: Entry, catalog: Catalog) -> Criterion:
    if flags := flags_of(proposal):
        return Criterion("sensitivity", 0, flags[0])
    replaced = filter(None, map(catalog.by_id.get, proposal.supersedes))
    if not proposal.forbid and any(old.forbid for old in replaced):
        return Criterion("sensitivity", 0.5, "it replaces an enforced rule, and enforces nothing")
    if has_redactions(proposal.body):
        return Criterion("sensitivity", 0.5, "something was redacted from it")
    return Criterion("sensitivity", 1, "nothing stands out")
