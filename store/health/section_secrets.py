"""Finds secrets in the team's own documents, and logs those that a person says are none."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from memtui.store.entries.entry import Entry
from memtui.store.entries.events import Verb
from memtui.store.formats import host_text
from memtui.store.health import decided, housekeeping
from memtui.store.health.finding import Finding, FindingKind, Fix, FixAction
from memtui.store.storage import cache
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store
from memtui.store.text.plain import digest

if TYPE_CHECKING:
    from memtui.store.text.secrets import Secret


def findings(store: Store, catalog: Catalog) -> Iterator[Finding]:
    was_clean, clean = cache.read(store.repository, "clean-sections") or set(), set()
    for section in catalog.sections:
        if section.digest in was_clean or not _sure(section):
            clean.add(section.digest)
        elif secrets := unkept(store, section):
            hidden = section._replace(title="", headline=section.path, body="", why="")
            fixes = [
                Fix(FixAction.EDIT, "edit", [section]),
                Fix(FixAction.KEEP_SECRET, housekeeping.KEEP_SECRET, [section]),
            ]
            yield Finding(
                FindingKind.SECRET,
                housekeeping.holding(secrets),
                [hidden],
                fixes,
                [housekeeping.IF_PUSHED, way_out(section)],
                paths=[section.path],
                line=_line(store, section, secrets[0]),
            )
    if clean != was_clean:
        cache.write(store.repository, "clean-sections", clean)


def way_out(section: Entry) -> str:
    return f"If it is no secret, `memtui confirm {section.id}` says so for the team."


def unkept(store: Store, section: Entry) -> list["Secret"]:
    """Return the section's sure secrets, less those that the log says are none."""
    secrets = _sure(section)
    kept = decided.read(store).drift if secrets else []
    return [secret for secret in secrets if _key(section, secret) not in kept]


def keep(store: Store, section: Entry) -> Outcome:
    """Log that the section's secrets are none. Its file is the team's, and stays as it is."""
    from memtui.store.curation.steps import record
    from memtui.store.storage.change import changing

    with changing(store) as change:
        if not (secrets := unkept(store, section)):
            return change.finish("Nothing changed")
        keys = " ".join(_key(section, secret) for secret in secrets)
        record(change, Verb.CONFIRMED, section, drift=keys, why="it holds no secret")
        change.entries.append(section)
        lines = dict.fromkeys(f"{section.path}:{_line(store, section, s)}" for s in secrets)
        return change.finish(f"Confirmed that {', '.join(lines)} holds no secret")


def _sure(section: Entry) -> list["Secret"]:
    from memtui.store.text.secrets import sure  # A repeated check has nothing to scan.

    return sure(section.body)


def _key(section: Entry, secret: "Secret") -> str:
    """Name the value alone, so that the decision outlasts a rewording or a move around it."""
    return digest(section.body[secret.start : secret.end].encode(errors="replace"))


def _line(store: Store, section: Entry, secret: "Secret") -> int:
    opening = section.body[secret.start : secret.end].partition("\n")[0]
    lines = host_text.text_of(store.repository, section.path).split("\n")[section.line - 1 :]
    return section.line + next((n for n, line in enumerate(lines) if opening in line), 0)
