"""Checks each rule that an agent has drafted against the entry, the repository and its examples."""

import os
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from memtui.agents.calls import reading
from memtui.agents.calls.call import CommandLine
from memtui.agents.distilling import answers
from memtui.agents.impact.offences import Replay
from memtui.store.entries import patterns
from memtui.store.entries.drafted_rule import DraftedRule
from memtui.store.entries.entry import Entry
from memtui.store.entries.schema import Fields, validated
from memtui.store.errors import Refusal
from memtui.store.health.drafting.forbids import command_folder, names_docs, without_docs
from memtui.store.health.drafting.passages import passages
from memtui.store.repo import globs, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.slices import rules
from memtui.store.storage.store import Store
from memtui.store.text.plain import fold

_MOST_RULES = 60
_SHORTEST_QUOTE = 6


class _AgentRule(BaseModel):
    entry: str
    quote: str
    kind: Literal["edit", "content", "command"]
    pattern: str = Field("", max_length=1000)
    unchecked: str = Field("", max_length=300)
    folder: str = ""
    globs: list[str] = Field(default_factory=list, max_length=50)
    breaks: str = Field(min_length=1, max_length=2000)
    keeps: str = Field(min_length=1, max_length=2000)


def schema() -> dict[str, Any]:
    return answers.schema_of(rules=_AgentRule)


def items_in(output: str, host: str) -> list[Any]:
    return list(answers.answer_in(output, "rules", host)["rules"][:_MOST_RULES])


def vetted(store: Store, tree: Tree, item: Any, sent: Sequence[Entry]) -> tuple[DraftedRule, str]:
    """Return the draft and what breaks it, or refuse with the reason."""
    try:
        said = _AgentRule.model_validate(item)
    except ValidationError:
        raise Refusal("it is not a whole rule") from None
    entry = next((entry for entry in sent if entry.id == said.entry.strip("[] ")), None)
    words, heads, whole = _sentences_with(entry, said.quote) if entry else ("", "", "")
    if not (entry and words):
        raise Refusal("its quote is not in the entry")
    forbid: dict[str, Any] = {said.kind: True if said.kind == "edit" else said.pattern}
    match = [] if said.kind == "command" else said.globs
    if said.kind == "content" and not (match or said.folder):
        match = list(entry.match)
    scope = command_folder(entry, tree) if said.kind == "command" else entry.scope
    try:
        given = {"type": "rule", "forbid": forbid, "scope": said.folder or scope}
        fields = validated(Fields, given | {"match": match})
        patterns.refuse_if_slow(said.pattern * (said.kind != "edit"))
    except Refusal:
        raise Refusal("its pattern or a glob is not valid, or is too slow") from None
    place = Place(fields.scope, fields.match)
    if said.kind == "content":
        place = (
            _without_own_files(place, entry)
            if said.globs and names_docs(place)
            else without_docs(place)
        )
    is_within = said.kind != "content" or pathname.within(place.scope, entry.scope)
    if not (is_within and tree.reaches_any(place)):
        raise Refusal("its place has no file, or is wider than the entry's")
    # The rule's reason repeats these words, so they too must be the entry's own.
    if answers.bare(said.unchecked) not in answers.bare(f"{entry.title} {entry.body}"):
        raise Refusal("what it leaves unchecked is not in the entry")
    draft = DraftedRule.of(entry, words, forbid, place, heads, fold(said.unchecked), whole=whole)
    try:
        if not _breaks(store, draft.rule, said.breaks):
            raise Refusal("its own example does not break it")
        if _breaks(store, draft.rule, said.keeps):
            raise Refusal("its own counter-example breaks it")
    except rules.TooSlow:
        raise Refusal("its pattern is too slow") from None
    return draft, said.breaks


def _without_own_files(place: Place, entry: Entry) -> Place:
    """Keep a rule on documents from the files that state it."""
    paths = dict.fromkeys(path for path, _, _ in (entry.in_file.spans if entry.in_file else ()))
    own = (pathname.below(p, place.scope) for p in paths if place.reaches(RepoPath(p, False)))
    return Place(place.scope, (*place.match, *(f"!/{globs.escape(path)}" for path in own)))


def _sentences_with(entry: Entry, quote: str) -> tuple[str, str, str]:
    """Return the whole sentences that hold the quote, a row's head, and their passage."""
    if len(wanted := answers.bare(quote)) < _SHORTEST_QUOTE:
        return "", "", ""
    for passage in passages(entry.body, []):
        own = passage.written
        runs = (" ".join(own[at : at + n]) for n in (1, 2, 3) for at in range(len(own)))
        if words := next((run for run in runs if wanted in answers.bare(run)), ""):
            return words, passage.head if words.startswith("|") else "", passage.around(words)
    return "", "", ""


def _breaks(store: Store, rule: Entry, example: str) -> bool:
    forbid = rule.forbid or {}
    if "edit" in forbid:
        return rule.place.reaches(RepoPath(os.path.normpath(example).replace(os.sep, "/"), False))
    if "content" in forbid:
        return bool(rules.broken_by_text(rule, "", example))
    runs = reading.read(CommandLine(example, store.repository.root), may_write=False).runs
    found = Replay(store, [rule._replace(scope="")]).broken_by((), runs)  # Nothing is run.
    return any(not breach.is_guess for breach in found)
