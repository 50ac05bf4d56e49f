"""Has the person's own agent draft the rules that need judgement, and files them as proposals."""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from importlib.resources import files
from threading import Event
from typing import Any, NamedTuple

from memtui.agents.distilling import agent_cli
from memtui.agents.drafting import vetting
from memtui.store.curation import enforcing
from memtui.store.entries.drafted_rule import DraftedRule
from memtui.store.entries.entry import Entry
from memtui.store.errors import Refusal
from memtui.store.health.drafting import drafts
from memtui.store.repo import git
from memtui.store.repo.file_tree import Tree
from memtui.store.storage import cache
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store
from memtui.store.text.plain import count, tokens
from memtui.store.text.secrets import Redactor

_BYTES_A_CALL = 60_000
_MOST_CALLS = 5
_MOST_FOLDERS = 100
_CLOSING = "\n# End of the instructions\n\nAnswer now, with the JSON alone.\n"


class RuleRequest(NamedTuple):
    text: str
    entries: list[Entry]


class RuleRequests(NamedTuple):
    calls: list[RuleRequest]
    left: int
    """How many entries must wait for another run."""

    def describe(self, host: str) -> str:
        size, entries = len(self.text.encode()), [e for call in self.calls for e in call.entries]
        mine = sum(entry.is_mine for entry in entries)
        return (
            f"To send to {host}: {count(len(entries), 'entry')}"
            + f" ({mine} of them personal)" * bool(mine)
            + f", redacted, and the names of the top folders and files: {size:,} bytes "
            f"(about {tokens(size):,} tokens) in {count(len(self.calls), 'call')}."
            + f" {self.left:,} more can go in later runs."
            * bool(self.left)
        )

    @property
    def text(self) -> str:
        return "\n\n".join(call.text for call in self.calls)


def to_send(store: Store, catalog: Catalog) -> RuleRequests:
    """Return the requests for the entries that may forbid something, and that no agent has read."""
    read = cache.read(store.repository, "read-for-rules") or set()
    unread = [entry for entry in drafts.standing(catalog) if entry.digest not in read]
    done = [draft.rule for draft in drafts.unsettled(store.repository, catalog)]
    done += (rule for rule in (*catalog.live, *catalog.inbox) if rule.forbid)
    task = files(__package__).joinpath("task.md").read_text(encoding="utf-8")
    task += _about(Tree(git.files(store.repository)))
    calls: list[RuleRequest] = []
    for entries in list(_batches(unread))[:_MOST_CALLS]:
        said = "".join(_written(entry, done) for entry in entries)
        text = f"{task}\n# The instructions\n{Redactor(personal=True).text(said)}{_CLOSING}"
        calls.append(RuleRequest(text, entries))
    return RuleRequests(calls, len(unread) - sum(len(call.entries) for call in calls))


def by_agent(
    store: Store,
    host: str,
    asked: RuleRequests,
    failed: Callable[[str], object],
    stop: Event | None = None,
) -> Outcome:
    """Have the host's agent answer each request, and file the rules that stand up."""
    repository, found, faults = store.repository, list[DraftedRule](), Counter[str]()
    catalog, tree = Catalog.read(store, with_sections=True), Tree(git.files(repository))
    read = cache.read(repository, "read-for-rules") or set()
    known = [draft.rule for draft in drafts.unsettled(repository, catalog)]
    settled = drafts.Settled([*catalog.everything(), *known], tree)

    def answer_to(call: RuleRequest) -> list[Any]:
        schema, seconds = vetting.schema(), agent_cli.SECONDS
        output = agent_cli.ask(host, call.text, schema, seconds, stop or Event())
        return vetting.items_in(output, host)

    for call, items in agent_cli.in_turn(asked.calls, answer_to, store.progress, failed):
        read |= {entry.digest for entry in call.entries}
        for item in items:
            try:
                draft, example = vetting.vetted(store, tree, item, call.entries)
                if settled.covers(draft, example):
                    raise Refusal("a rule or a draft covers it already")
            except Refusal as refusal:
                faults[str(refusal)] += 1
            else:
                settled.add(draft.rule)
                found.append(draft)
    outcome = enforcing.propose(store, found, by=f"drafted by {host}")
    cache.write(repository, "read-for-rules", read)
    outcome.notes.extend(f"{number} left out, as {why}." for why, number in faults.items())
    if asked.left:
        outcome.notes.append(f"{count(asked.left, 'entry')} still unread.")
    return outcome


def _batches(entries: Sequence[Entry]) -> Iterator[list[Entry]]:
    batch, size = list[Entry](), 0
    for entry in entries:
        if batch and size + len(entry.body) > _BYTES_A_CALL:
            yield batch
            batch, size = [], 0
        batch.append(entry)
        size += len(entry.body)
    if batch:
        yield batch


def _about(tree: Tree) -> str:
    folders = (folder for folder in tree.folders if not folder.startswith("."))
    shown = sorted(folders, key=lambda f: (f.count("/"), -tree.count(f)))[:_MOST_FOLDERS]
    lines = [
        f"- {folder or '.'}/ {_kinds(tree.beneath(folder))}" for folder in ["", *sorted(shown)]
    ]
    top = " ".join([own.path for own in tree.children("") if not own.is_folder][:_MOST_FOLDERS])
    return (
        "\n# The repository\n\nIts top folders, each with its commonest files at any depth:\n\n"
        + "\n".join(lines)
        + f"\n\nFiles at the root: {top}\n"
    )


def _kinds(paths: Sequence[str]) -> str:
    endings = Counter(filter(None, (posixpath.splitext(path)[1] for path in paths)))
    return ", ".join(f"{number} *{ending}" for ending, number in endings.most_common(4))


def _written(entry: Entry, rules: Sequence[Entry]) -> str:
    lead_in = entry.in_file.lead_in if entry.in_file else ""
    covered = (rule.drafted_words for rule in rules if rule.drafted_words)
    notes = [f"(This has a rule already: {words})" for words in covered if words in entry.body]
    head = f"\n## [{entry.id}] {entry.title or entry.context}\n\nApplies to: {entry.place}"
    head += f", when: {', '.join(entry.when)}" * bool(entry.when)
    return "\n\n".join(filter(None, (head, lead_in, entry.body[:_BYTES_A_CALL], *notes))) + "\n"
