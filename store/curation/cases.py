"""Reads `.memory/evals.toml`, and adds a case to it."""

from collections.abc import Mapping

from memtui.store.entries import cases
from memtui.store.entries.cases import Case
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.errors import Refusal
from memtui.store.repo import layout
from memtui.store.storage import transaction
from memtui.store.storage.change import changing
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store
from memtui.store.text.secrets import Redactor


def read(store: Store) -> list[Case]:
    return cases.parse(transaction.current(store.repository, layout.EVALS) or b"")


def add(store: Store, case: Case, by_id: Mapping[str, Entry]) -> Outcome:
    """Append the case. Its words may come from a session, so they are redacted."""
    with changing(store) as change:
        if change.my_ids.intersection(case.expect + case.avoid):
            raise Refusal(f"a personal entry stays out of {layout.EVALS}")
        change.redactor = Redactor(personal=True)
        words = {key: getattr(case, key) for key in ("name", "prompt", "command")}
        case = case._replace(**change.redactor.value(words))
        named = (by_id[id] for id in case.expect + case.avoid if id in by_id)
        # Words that nobody has approved stay out of a file that agents can read.
        titles = {
            entry.id: change.redactor.text(entry.label + f" ({entry.path})" * bool(entry.in_file))
            for entry in named
            if entry.status == Status.LIVE and not entry.is_uncommitted
        }
        change.put(layout.EVALS, cases.appended(change.content(layout.EVALS) or b"", case, titles))
        return change.finish(f"Added a case to {layout.EVALS}")
