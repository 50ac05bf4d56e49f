"""Confirms entries, along with the drift that Health now finds in the sections among them."""

from collections.abc import Sequence

from memtui.store.curation import curate
from memtui.store.entries.entry import Entry
from memtui.store.health import section_secrets
from memtui.store.health.decided import drift_key
from memtui.store.storage import drift_notes
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store


def confirm(store: Store, entries: Sequence[Entry]) -> Outcome:
    """Confirm entries. For one section with nothing else in doubt, say that it holds no secret.

    A secret is never waved through along with something else.
    """
    drift = _drift(store, entries)
    holding = [entry for entry in entries if entry.in_file and section_secrets.unkept(store, entry)]
    if holding and len(entries) == 1 and not (drift or entries[0].is_uncommitted):
        return section_secrets.keep(store, entries[0])
    outcome = _confirm(store, entries, drift)
    left = [f"{e.path} still holds a secret. {section_secrets.way_out(e)}" for e in holding]
    return outcome._replace(notes=[*outcome.notes, *left])


def still_true(store: Store, entries: Sequence[Entry]) -> Outcome:
    return _confirm(store, entries, _drift(store, entries))


def _drift(store: Store, entries: Sequence[Entry]) -> dict[str, str]:
    """Return the keys of the drift in each section, by its digest."""
    # To accept a changed section says only that its words are a person's.
    sections = {entry.digest for entry in entries if entry.in_file and not entry.is_uncommitted}
    drift = {}
    if sections:
        from memtui.store.health import checking

        for found in checking.drift_in(store, Catalog.read(store, with_sections=True)):
            if (section := found.entries[0]).digest in sections:
                keys = (drift_key(section, reason) for reason in (found.message, *found.evidence))
                drift[section.digest] = " ".join(keys)
    return drift


def _confirm(store: Store, entries: Sequence[Entry], drift: dict[str, str]) -> Outcome:
    outcome = curate.confirm(store, entries, drift)
    notes = drift_notes.read(store.repository)
    drift_notes.write(store.repository, {key: notes[key] for key in notes.keys() - drift.keys()})
    return outcome
