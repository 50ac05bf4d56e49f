"""Keeps text back until a commit, a pull request or a release, or records the choice not to."""

from collections.abc import Sequence

from memtui.store.curation import cutting, reshaping, steps
from memtui.store.curation.in_place import archiving, document
from memtui.store.curation.in_place.document import OpenDocument
from memtui.store.entries import entry_file, milestones
from memtui.store.entries.entry import Entry
from memtui.store.entries.events import Verb
from memtui.store.entries.naming import called
from memtui.store.errors import Refusal
from memtui.store.formats.candidate import Candidate
from memtui.store.slices.waiting import Deferrable, Share, shares_of, when_of
from memtui.store.storage.change import Change, changing
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.store import Store
from memtui.store.text import titles


def defer(store: Store, parts: Sequence[Deferrable]) -> Outcome:
    """Give these parts their `when`. The other parts of their entries stay as they are.

    Parts of one file's sections move into the store, and leave a line that says where to look.
    """
    if not parts:
        raise Refusal("no part is chosen to wait")
    shares, when = shares_of(parts), when_of(parts)
    tasks = [*map(str, when)]
    with changing(store) as change:
        if shares[0].entry.in_file:
            _move(change, shares, tasks)
        else:
            for share in change.each(shares):
                _set_apart(change, share, tasks)
        what = "part of " * any(share.rest for share in shares)
        what += called([share.waiting for share in shares])
        did = f"Moved {what} into the store," if shares[0].entry.in_file else f"Set {what}"
        return change.finish(f"{did} to arrive before {milestones.in_words(when)}")


def _set_apart(change: Change, share: Share, when: list[str]) -> None:
    """Give a stored entry its `when`, or cut it in two if part of it is for every session."""
    entry, waiting = share.entry, share.waiting
    reshaping.require_reshapable([entry])
    if share.rest:
        keys = {"when": when} | ({"title": waiting.title} if share.below else {})
        _, rest = cutting.replace(change, entry, [(waiting.body, keys), (share.rest, {})])
        if not share.below:
            steps.record(change, Verb.KEPT, rest)
    else:
        change.entries.append(steps.rewritten(change, entry, {"id": entry.id, "when": when}))
        steps.record(change, Verb.EDITED, entry)


def _move(change: Change, shares: Sequence[Share], when: list[str]) -> None:
    said = {share.entry.body for share in shares}
    whole = titles.slug(shares[0].entry.headline) or shares[0].entry.id
    for number, share in enumerate(change.each(shares), 1):
        document.require_accepted(entry := share.waiting)
        assert entry.in_file
        if share.below or entry.in_file.lead_in in said:  # The agent gets that anyway.
            entry = entry._replace(in_file=entry.in_file._replace(lead_in=""))
        part = f"{whole}.{number:03}" if len(shares) > 1 else ""  # Keeps the author's order.
        # Its own id stays with its heading.
        copy = entry._replace(id=entry_file.new_id(), when=tuple(when), part=part)
        change.entries.append(archiving.copy_into_store(change, copy, entry.place))
        steps.record(change, Verb.ADDED, change.entries[-1])
    # All are found before any goes, since a file that shrinks is cut into other sections.
    files: dict[str, tuple[OpenDocument, list[tuple[Candidate, Share]]]] = {}
    for share in shares:
        for file, found in document.copies(change, share.entry):
            files.setdefault(file.path, (file, []))[1].append((found, share))
    for file, own in files.values():
        top, *others = sorted(own, key=lambda pair: pair[0].first)
        for found, share in reversed(others):
            if share.rest:
                _take_lines(file, found, share, "")
            else:
                archiving.take_out(change, file, found, share.entry)
        _take_lines(file, *top, milestones.pointer(when))
        file.save()


def _take_lines(file: OpenDocument, found: Candidate, share: Share, pointer: str) -> None:
    """Take out the lines that wait, and put the pointer first under their heading."""
    body, going = share.entry.body.split("\n"), share.going
    top, start = found.last + 1 - len(body), share.below.lines.stop if share.below else 0
    for n in sorted(going, reverse=True):
        file.lines.replace(top + n, top + n, "")
    if pointer:
        rest = [line for n, line in enumerate(body) if n >= start and n not in going]
        text = "\n" * bool(start) + pointer + "\n" + "\n" * bool(rest and rest[0].strip())
        file.lines.replace(top + start, top + start - 1, text)


def keep_sending(store: Store, entries: Sequence[Entry]) -> Outcome:
    """Log that these are for every session, so that Health asks nobody again."""
    with changing(store) as change:
        for entry in change.each(entries):
            steps.record(change, Verb.KEPT, entry)
        return change.finish(f"Kept {called(entries)} in every session")
