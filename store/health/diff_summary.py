"""Describes in Markdown which entries each place gains, loses or changes between two catalogs."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

from memtui.store.entries import keys
from memtui.store.entries.entry import Entry
from memtui.store.entries.keys import Role
from memtui.store.entries.kinds import Action
from memtui.store.repo import git, globs, layout, pathname
from memtui.store.repo.diffs import FileChange
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.repo.repository import Repository
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.documents import listing, past
from memtui.store.text.plain import shorten
from memtui.store.text.secrets import without_sure
from memtui.store.text.titles import CRUMB

_Note = tuple[Place, str]


def described(before: Catalog, after: Catalog, on_sections: Iterable[_Note] = ()) -> list[str]:
    places: dict[Place, list[str]] = {}
    for place, line in (*on_sections, *_notes(before, after), *_on_proposals(before, after)):
        places.setdefault(place, []).append(line)
    return [line for place in sorted(places) for line in (f"### `{place}`", *places[place], "")]


def _notes(before: Catalog, after: Catalog) -> Iterator[_Note]:
    old, new = ({entry.id: entry for entry in catalog.live} for catalog in (before, after))
    for id, entry in old.items():
        if id not in new:
            yield entry.place, _line("loses", entry)
        elif entry != new[id]:
            for place in _beyond(entry.place, new[id].place):
                yield place, _line("loses", entry, f"rescoped to `{quoted(str(new[id].place))}`")
    for id, entry in new.items():
        if id not in old:
            replaced = f"replaces {', '.join(entry.supersedes)}" if entry.supersedes else ""
            yield entry.place, _line("gains", entry, replaced)
            continue
        if entry == old[id]:
            continue
        for place in _beyond(entry.place, old[id].place):
            yield place, _line("gains", entry, "rescoped")
        if changed := _changed_keys(old[id], entry):
            yield entry.place, _line("changes", entry, ", ".join(changed))


def on_sections(
    repository: Repository, base: str, head: str, now: Catalog, changes: Sequence[FileChange]
) -> Iterator[_Note]:
    """Yield a note for each section that hosts load and that came, went, moved or was reworded.

    Without a `head`, the sections are those of `now`.
    """
    paths = {
        path
        for change in changes
        for path in (change.old, change.new)
        if path.lower().endswith(listing.ENDINGS) and not pathname.within(path, layout.MEMORY)
    }
    if not paths:
        return
    with closing(git.Objects(repository)) as objects:
        old = past.sections(repository, base, objects) if base else []
        new = past.sections(repository, head, objects) if head else now.sections
    gone, come = _only_in(old, new, paths), _only_in(new, old, paths)
    for section in gone:
        file = f"`{quoted(section.path)}`"
        here = (e for e in come if (e.id, e.place) == (section.id, section.place))
        moved = (e for e in come if e.body and e.body == section.body)
        if not (heir := next(here, None) or next(moved, None)):
            yield section.place, _line("loses", section, f"in {file}")
            continue
        come.remove(heir)
        if (heir.path, heir.place) == (section.path, section.place):
            yield heir.place, _line("changes", heir, f"reworded in {file}")
            continue
        remark = f"moved from {file} to `{quoted(heir.path)}`"
        if heir.path == section.path:
            remark = f"rescoped in {file}"
        if heir.place != section.place:
            yield section.place, _line("loses", section, remark)
        yield heir.place, _line("changes" if heir.place == section.place else "gains", heir, remark)
    for section in come:
        yield section.place, _line("gains", section, f"in `{quoted(section.path)}`")


def _only_in(sections: Sequence[Entry], others: Sequence[Entry], paths: set[str]) -> list[Entry]:
    """Return the loaded sections of these files that the others do not have, under that file."""

    def said(entry: Entry) -> Iterator[tuple[str, object]]:
        if entry.in_file and not (entry.problem or entry.in_file.is_on_request):
            heading = entry.title.rpartition(CRUMB)[2]
            for path, _, _ in entry.in_file.spans:
                if path in paths:
                    yield path, (entry.place, heading, entry.body)

    theirs = {pair for entry in others for pair in said(entry)}
    found = []
    for entry in sections:
        if entry.in_file and (own := {pair[0] for pair in said(entry) if pair not in theirs}):
            spans = tuple(span for span in entry.in_file.spans if span[0] in own)
            found.append(entry._replace(in_file=entry.in_file._replace(spans=spans)))
    return found


def _on_proposals(before: Catalog, after: Catalog) -> Iterator[_Note]:
    """Yield a note for each committed proposal that is filed, changed, rejected or dropped."""
    old, new, was_declined, declined = (
        {entry.id: entry for entry in catalog.entries_in(folder) if not entry.problem}
        for folder in (layout.SHARED, layout.DECLINED)
        for catalog in (before, after)
    )
    for id, proposal in new.items():
        if id not in old or (old[id].version, old[id].affects) != (
            proposal.version,
            proposal.affects,
        ):
            aim = "replace" if proposal.action == Action.ADD else proposal.action
            remark = f"to {aim} {', '.join(proposal.affects)}" if proposal.affects else ""
            yield proposal.place, _line("proposes", proposal, remark)
    for id, proposal in declined.items():
        if id not in was_declined:
            why = quoted(shorten(without_sure((proposal.rejected or {}).get("why", "")), 200))
            yield proposal.place, _line("rejects", proposal, why and f"`{why}`")
    for id, proposal in old.items():
        if not (id in new or id in declined or id in after.by_id) and proposal.action == Action.ADD:
            yield proposal.place, _line("drops the proposed", proposal)


def _changed_keys(old: Entry, new: Entry) -> list[str]:
    """Return what differs between two versions, apart from where they apply and who wrote them."""
    compared = ("body", *keys.having(Role.EXPORTED), "supersedes")
    aside = ("id", "scope", "match", "generated")
    return [key for key in compared if key not in aside and getattr(old, key) != getattr(new, key)]


def _beyond(place: Place, other: Place) -> list[Place]:
    """The parts of a place that the other does not wholly reach."""
    theirs = _parts(other)
    return [part for part in _parts(place) if not any(_covers(wide, part) for wide in theirs)]


def _parts(place: Place) -> list[Place]:
    anchors = place.anchors()
    if not anchors or len(anchors) < len(place.match):
        return [place]
    return [_place_of(anchor) for anchor in anchors]


def _place_of(anchor: RepoPath) -> Place:
    if anchor.is_folder:
        return Place(anchor.path)
    return Place(anchor.folder, ("/" + globs.escape(pathname.name_of(anchor.path)),))


def _covers(wide: Place, narrow: Place) -> bool:
    if not pathname.within(narrow.scope, wide.scope):
        return False
    if not wide.match or wide == narrow:
        return True
    if len(narrow.match) == 1 and narrow.anchors():
        return wide.reaches(narrow.anchors()[0])
    # A glob with no slash matches at any depth, so it means the same from a folder above.
    is_plain = not any("/" in glob or glob.startswith("!") for glob in wide.match)
    return is_plain and bool(narrow.match) and set(narrow.match) <= set(wide.match)


def _line(verb: str, entry: Entry, remark: str = "") -> str:
    said = entry.label if entry.title and not entry.body_leads else entry.body
    said = said or entry.why or entry.headline
    text = shorten(without_sure(said), 200)  # This is printed in CI.
    remark = "; ".join(filter(None, (f"from {entry.origin}" * entry.is_from_source, remark)))
    aside = f" ({remark})" if remark else ""
    return f"- {verb} {entry.type} {entry.id}{aside}: `{quoted(text)}`"


def quoted(text: str) -> str:
    """Replace backticks, so that the text cannot break out of a Markdown code span.

    Outside one, an entry could put a link or a mention into a pull request.
    """
    return text.replace("`", "'")
