"""Sets the type, tags, priority, tasks or hosts of many entries and proposals at once."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from memtui.store.curation import reshaping, steps, typed_text
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.entries.events import Verb
from memtui.store.entries.naming import called
from memtui.store.entries.schema import Fields, validated
from memtui.store.errors import Refusal
from memtui.store.formats.host_files import READS
from memtui.store.storage.change import changing
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store

SETTABLE = ("type", "tags", "priority", "when", "agents")


def set_keys(
    store: Store, entries: Sequence[Entry], keys: Mapping[str, Any], *, keep_own_tags: bool = False
) -> Outcome:
    """Give every entry these keys. Nobody reread the text, so its approval keeps its date."""
    reshaping.require_reshapable(entries)
    if not keys or not set(keys) <= set(SETTABLE):
        raise Refusal(f"give one or more of the keys {', '.join(SETTABLE)}")
    given = validated(Fields, dict(keys))
    require_hosts(given.agents)
    shared = shared_tags(entries)
    with changing(store) as change:
        wanted = Draft(fields={key: getattr(given, key) for key in keys})
        wanted = typed_text.without_private_spans(change, wanted)
        typed_text.checked(wanted.applied_to())
        for entry in change.each(entries):
            fields = dict(wanted.fields)
            if keep_own_tags and "tags" in fields:
                kept = (tag for tag in entry.tags if tag not in shared or tag in fields["tags"])
                fields["tags"] = tuple(dict.fromkeys((*kept, *fields["tags"])))
            if entry.forbid and fields.get("type", entry.type) != entry.type:
                raise Refusal(f"{called([entry])} is enforced, so it must stay a rule")
            if changes := Draft(fields=fields).changes_to(entry).fields:
                change.entries.append(steps.rewritten(change, entry, {"id": entry.id, **changes}))
                if not entry.is_proposal:
                    steps.record(change, Verb.EDITED, entry)
        if not change.entries:
            return change.finish("Nothing changed")
        return change.finish(f"Set {', '.join(keys)} on {called(change.entries)}")


def shared_tags(entries: Sequence[Entry]) -> list[str]:
    """Return the tags that every one of the entries has."""
    return [tag for tag in entries[0].tags if all(tag in entry.tags for entry in entries)]


def require_hosts(names: Iterable[str]) -> None:
    """Refuse a misspelt host, which would keep an entry from every agent."""
    if unknown := [name for name in names if name.lower() not in READS]:
        raise Refusal(f"there is no host “{unknown[0]}”; the hosts are {', '.join(sorted(READS))}")
