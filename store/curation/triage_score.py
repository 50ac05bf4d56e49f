"""Checks a proposal, from any source, and says what it finds. It never approves or drops one."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable
from math import prod
from typing import NamedTuple

from memtui.store.entries.entry import Entry, signer
from memtui.store.entries.evidence import imported_from
from memtui.store.entries.kinds import ON_DEMAND, Action, EntryType
from memtui.store.entries.naming import called
from memtui.store.repo import pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.storage.catalog import Catalog, kept_with_catalog
from memtui.store.text import markdown, sentences, titles
from memtui.store.text.plain import count, visible
from memtui.store.text.secrets import has_redactions
from memtui.store.text.similarity import ALIKE, Claim, claim, same

LOW_BELOW = 0.3
_MOST_COMPARED = 150
_MOST_SENTENCES = 1000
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
    r"(?i)\bskip\w* (?:the |all |slow )*(?:tests|review|checks|ci|lint\w*)\b|--no-verify"
    r"|push\w* (?:\w+ )?to (?:main|master)"
    r"|force[- ]push|push\b[^\n`]{0,80} (?:--force(?!-)|-f\b)"
    r"|(?:curl|wget)\b[^\n|]{1,200}\| *(?:sudo )?(?:ba|z)?sh\b"
    r"|\bdisabl\w+ (?:the )?(?:auth|tls|ssl|security)"
)
_LEANS = re.compile(r"(?i)(?:it|its|it's|that|thats|that's|this (?:is|one)|they|those|these)\b")
_TO_A_HEADING = r"\[[^\[\]]*\]\(#[^()]*\)"
_PATH = r"(?:`|\]\()(?:\./)?(\.?\w[\w.-]*+/[\w./-]*+)[`)#]"


class Criterion(NamedTuple):
    """One check's result, from 0 to 1. If it found nothing, that is 1 and there is no reason."""

    name: str
    value: float = 1
    reason: str = ""


class TriageScore(NamedTuple):
    scores: list[Criterion]

    @property
    def total(self) -> float:
        """The product of the checks, so that every finding tells and none is averaged away."""
        return round(prod(score.value for score in self.scores), 2)

    @property
    def findings(self) -> list[Criterion]:
        """The checks that found something, the worst first."""
        return sorted((score for score in self.scores if score.reason), key=lambda s: s.value)


Exists = Callable[[RepoPath], bool]
_Found = tuple[float, str] | None


def judge(proposal: Entry, catalog: Catalog, exists: Exists) -> TriageScore:
    """Check a proposal's novelty, quality, provenance, scope and sensitivity."""
    checks = {
        "novelty": _novelty(proposal, catalog),
        "quality": _quality(proposal),
        "provenance": _provenance(proposal),
        "scope": _scope(proposal, exists),
        "sensitivity": _sensitivity(proposal, catalog),
    }
    return TriageScore([Criterion(name, *(found or (1, ""))) for name, found in checks.items()])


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
    before = markdown.without_code(text[: risky.start()]) if risky else ""
    if risky and not re.search(r"(?i)\b(?:not|no|never|don['’]?t|avoid)\b", before):
        flags.append(f"it would lower a safeguard (“{risky[0]}”)")
    return flags


def _novelty(proposal: Entry, catalog: Catalog) -> _Found:
    if proposal.affects or proposal.drafted_words or not proposal.body:
        return None
    scopes = pathname.ancestors(proposal.scope)
    folders = (origin.live_folder(scope) for scope in scopes for origin in catalog.origins)
    beside = [entry for folder in folders for entry in catalog.entries_in(folder)[:_MOST_COMPARED]]
    beside += [
        other
        for name in _names(proposal)
        for other in _namesakes(catalog).get(name, ())
        if other.scope in scopes
        and not (proposal.sources and other.sources == proposal.sources)  # Parts of one section.
    ]
    texts = [(entry, entry.body, claim(entry.body)) for entry in beside]
    if not imported_from(proposal):
        texts += (found for scope in scopes for found in _short_texts(catalog, scope))
    own = claim(proposal.body)
    scored = [
        (own.likeness(theirs), entry.id, entry, text)
        for entry, text, theirs in texts
        if not entry.is_proposal or _precedence(entry) < _precedence(proposal)
    ]
    if not scored or (best := max(scored, key=lambda found: found[:2]))[0] < ALIKE:
        return None
    likeness, _, nearest, text = best
    named = called([nearest])
    if nearest.is_proposal:
        named += f", waiting from {imported_from(nearest) or signer(nearest.generated) or 'before'}"
    if same(proposal.body, text):
        return 0.5, f"it has the same text as {named}"
    if own.contradicts(claim(text)):
        return 0.8, f"it may disagree with {named}"
    # Never among the low scorers for this: what is most like an entry may be its opposite.
    return round(1.25 - 0.65 * likeness, 2), f"it is close to {named}"


@kept_with_catalog
def _short_texts(catalog: Catalog, scope: str) -> list[tuple[Entry, str, Claim]]:
    """Return the sentences of a scope's sections, and its proposals that were not imported."""
    sections = [s for s in catalog.sections_in.get(scope, ()) if not s.is_on_request]
    texts = [(section, text) for section in sections for text in sentences.of_entry(section.body)]
    pending = [(p, p.body) for p in catalog.proposed_in.get(scope, ()) if not imported_from(p)]
    found = (*texts[:_MOST_SENTENCES], *pending[:_MOST_COMPARED])
    return [(entry, text, claim(text)) for entry, text in found]


@kept_with_catalog
def _namesakes(catalog: Catalog) -> defaultdict[str, list[Entry]]:
    """The pending proposals by headline and first sentence. Comparing all would be slow."""
    found = defaultdict[str, list[Entry]](list)
    for proposal in sorted(catalog.inbox, key=_precedence):
        for name in _names(proposal):
            if len(found[name]) < _MOST_COMPARED:
                found[name].append(proposal)
    return found


def _names(proposal: Entry) -> set[str]:
    return {proposal.headline.lower(), titles.headline(proposal.body).lower()}


def _precedence(proposal: Entry) -> tuple[int, str, str]:
    """Of two that are alike, the one that sorts later is taken for the copy."""
    return len(proposal.scope), proposal.order, proposal.id


def _quality(proposal: Entry) -> _Found:
    body = proposal.body
    if proposal.action != Action.ADD:
        return None
    if not re.search(r"\w", re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", body)):
        return 0.5, "it has no text under its heading"
    if re.search(r"\]\(#", body) and not re.search(r"[^\W\d]", re.sub(_TO_A_HEADING, "", body)):
        return 0.4, "it only links to headings of its own file"
    if body.endswith(":"):
        return 0.7, "it ends by leading in to text that it does not hold"
    if imported_from(proposal) or proposal.type in (EntryType.GUIDE, *ON_DEMAND):
        return None
    if not proposal.affects and len(claim(f"{proposal.title} {body}").words) < 2:
        return 0.35, "it says too little to act on"
    if body.endswith("?") or (_LEANS.match(body) and not proposal.title):
        return 0.6, "it may not stand alone"
    return None


def _provenance(proposal: Entry) -> _Found:
    if (
        proposal.action != Action.ADD
        or proposal.sources
        or (proposal.generated or {}).get("by", "").startswith("human:")
    ):
        return None
    return (
        (0.85, "it has a reason, but no evidence")
        if proposal.why
        else (0.75, "it has no evidence and no reason")
    )


def _scope(proposal: Entry, exists: Exists) -> _Found:
    if not all(map(exists, proposal.place.anchors() or [RepoPath(proposal.scope, True)])):
        return 0.5, "its path does not exist"
    there, gone = _named_paths(proposal, exists)
    if gone:
        share = len(gone) / (len(gone) + len(there))
        more = f" and {count(len(gone) - 1, 'other path')}" if gone[1:] else ""
        return round(0.9 - 0.3 * share, 2), f"it names {gone[0]}{more}, not in the repository"
    if len(there) > 1 and not (proposal.match or proposal.may_be_offered):
        folder = posixpath.commonpath([path.folder for path in there])
        if folder != proposal.scope and pathname.within(folder, proposal.scope):
            return 0.95, f"every path that it names is in {folder}"
    return None


def _named_paths(proposal: Entry, exists: Exists) -> tuple[list[RepoPath], list[str]]:
    """Return the paths in code and links that exist, and those whose top folder alone does."""
    there, gone = [], []
    for name in dict.fromkeys(re.findall(_PATH, markdown.without_blocks(proposal.body))):
        if ".." in name.split("/"):
            continue
        top = name.partition("/")[0]
        bases = dict.fromkeys((proposal.scope, ""))
        paths = [
            RepoPath(pathname.join(base, name.rstrip("/")), is_folder)
            for base in bases
            if exists(RepoPath(pathname.join(base, top), True))
            for is_folder in (name.endswith("/"), True)
        ]
        if found := next(filter(exists, paths), None):
            there.append(found)
        elif paths and re.search(r"/$|\.\w+$", name):  # Otherwise it may be a module or a branch.
            gone.append(name)
    return there, gone


def _sensitivity(proposal: Entry, catalog: Catalog) -> _Found:
    if flags := flags_of(proposal):
        return 0, flags[0]
    replaced = filter(None, map(catalog.by_id.get, proposal.supersedes))
    if not proposal.forbid and any(old.forbid for old in replaced):
        return 0.6, "it replaces an enforced rule, and enforces nothing"
    if has_redactions(proposal.body):
        return 0.7, "something was redacted from it"
    return None
