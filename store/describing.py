"""An entry and its history in plain words, for every interface that shows them."""

from typing import TYPE_CHECKING

from memtui.store.catalog import Catalog
from memtui.store.entry import Entry, day, signer
from memtui.store.repository import Repository

if TYPE_CHECKING:
    from memtui.store.history import History


def signed(stamp: dict[str, str] | None) -> str:
    return ", ".join(part for part in (signer(stamp), day(stamp)) if part)


def forbidden(entry: Entry) -> str:
    forbid = entry.forbid or {}
    kinds = ["any edit"] if forbid.get("edit") else []
    kinds += [
        f"{kind} matching {forbid[kind]}" for kind in ("content", "command") if kind in forbid
    ]
    return "; ".join(kinds)


def details(catalog: Catalog, entry: Entry) -> list[tuple[str, str]]:
    """What there is to know about an entry besides its text, as labelled lines."""

    def named(ids: list[str] | tuple[str, ...]) -> str:
        return "; ".join(
            f"{other.headline} ({id})" if (other := catalog.by_id.get(id)) else id for id in ids
        )

    rejection = entry.rejected or {}
    lines = [
        ("Problem", entry.problem),
        ("Asks to", f"{entry.action} {named([entry.target])}" if entry.action != "add" else ""),
        ("Why", entry.why),
        ("Ruled out", "; ".join(entry.ruled_out)),
        ("Forbids", forbidden(entry) and f"{forbidden(entry)} ({entry.enforce})"),
        ("Applies to", str(entry.place)),
        ("For tasks", ", ".join(entry.when)),
        ("Priority", entry.priority if entry.priority != "normal" else ""),
        ("Tags", ", ".join(entry.tags)),
        ("Replaces", named(entry.supersedes)),
        ("Replaced by", named(catalog.lineage.after.get(entry.id, []))),
        ("Conflicts", named(entry.conflicts)),
        ("Related", named(entry.related)),
        ("Written", signed(entry.generated)),
        ("Approved", signed(entry.verified)),
        ("Rejected", ": ".join(filter(None, (signed(rejection), rejection.get("why"))))),
        ("Stale after", entry.stale_after),
    ]
    return [(label, value) for label, value in lines if value]


def describe(repository: Repository, catalog: Catalog, entry: Entry) -> str:
    lines = details(catalog, entry)
    for source in entry.sources:
        quote = f' "{source["quote"]}"' if "quote" in source else ""
        lines.append(("Source", source.get("resource", "") + quote))
    lines.append(("File", repository.shown(entry.file)))
    parts = (
        f"{entry.id}  {entry.type}  {entry.status}" + f"  {entry.title}" * bool(entry.title),
        entry.body,
        "\n".join(f"{label + ':':13}{value}" for label, value in lines),
    )
    return "\n\n".join(part for part in parts if part)


def describe_history(history: "History") -> str:
    lines = []
    for version in history.versions:
        mark = "●" if version.status == "live" else "○"
        lines.append(f"{mark} {version.id}  {version.status}  {version.label}")
        notes = [
            version.why and f"Why: {version.why}",
            signed(version.verified) and f"Approved: {signed(version.verified)}",
            *(
                f"{event.date}  {signer({'by': event.by})}  {event.summary}"
                for event in history.events_of(version)
            ),
            *("  ".join(commit[:4]) for commit in history.commits_of(version)),
        ]
        lines += [f"│ {note}" for note in notes if note]
    return "\n".join(lines)
