"""Why each entry near a path is, or is not, in its slice."""

from memtui.store.entries.entry import Entry
from memtui.store.repo import pathname
from memtui.store.repo.place import Place
from memtui.store.slices.select import Slice
from memtui.store.storage.catalog import Catalog


def explained(catalog: Catalog, found: Slice) -> list[tuple[Entry, str, str]]:
    """Return each entry on the slice's path, with what became of it and the reason."""

    def ranked(entry: Entry) -> str:
        return f"; {found.ranks[entry.id]}" if entry.id in found.ranks else ""

    verdicts = []
    for entry in found.entries:
        reason = f"it hangs on {Place(entry.scope)}"
        if entry.match:
            verb = "could match" if found.repo_path.is_folder else "matches"
            reason += f" and {', '.join(entry.match)} {verb}"
        if entry.in_file:
            reason += f"; it is read from {entry.path}"
        if entry.forbid:
            reason += f"; hooks {entry.enforce} what it forbids"
        if found.is_offered(entry):
            only = "read on request" if entry.is_on_request else f"for {', '.join(entry.when)}"
            verdicts.append((entry, "named", f"{reason}, and is {only}{ranked(entry)}"))
        else:
            verdicts.append((entry, "given", reason + ranked(entry)))
    verdicts += [(e, "held back", f"no room in the budget{ranked(e)}") for e in found.left_out]
    verdicts += [(entry, "withheld", entry.problem) for entry in found.withheld]
    verdicts += [(entry, "left out", "it is archived or superseded") for entry in found.archived]
    verdicts += [(entry, "left out", reason) for entry, reason in found.aside]
    seen = {entry.file for entry, _, _ in verdicts}
    for scope in pathname.ancestors(found.repo_path.folder):
        verdicts += [
            (
                entry,
                "left out",
                f"{', '.join(entry.match)} does not match"
                if entry.match
                else "its id is repeated nearer",
            )
            for origin in catalog.origins
            for entry in catalog.entries_in(origin.live_folder(scope))
            if entry.file not in seen
        ]
    return verdicts
