"""An entry and its history in plain words, for every interface that shows them."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from memtui.store.entries import borrowed
from memtui.store.entries.entry import Entry, day, signer
from memtui.store.entries.kinds import Action, EntryType, Priority, Status
from memtui.store.repo.repository import Repository
from memtui.store.slices import slice_text
from memtui.store.storage import said_again, usage
from memtui.store.storage.catalog import Catalog
from memtui.store.text.plain import count

if TYPE_CHECKING:
    from memtui.store.curation.entry_history import History


def signed(stamp: dict[str, str] | None) -> str:
    """Return a stamp as "name, date"."""
    return ", ".join(part for part in (signer(stamp), day(stamp)) if part)


def forbidden(entry: Entry) -> str:
    """Describe what a rule forbids, or return "" if it forbids nothing."""
    forbid = entry.forbid or {}
    kinds = ["any edit"] if forbid.get("edit") else []
    kinds += [
        f"{kind} matching {forbid[kind]}" for kind in ("content", "command") if kind in forbid
    ]
    return "; ".join(kinds)


def reach(rule: Entry) -> list[str]:
    """Return a line for what a rule forbids, and one for where."""
    return [f"Forbids {forbidden(rule)}", f"Applies to {rule.place}", *filter(None, [rule.why])]


def details(catalog: Catalog, entry: Entry, *, placed: bool = True) -> list[tuple[str, str]]:
    """What there is to know about an entry besides its text, as labelled lines.

    Without `placed`, where it applies and what it replaces are left for the caller to show.
    """

    def named(ids: list[str] | tuple[str, ...]) -> str:
        return "; ".join(
            f"{other.headline} ({id})" if (other := catalog.by_id.get(id)) else id for id in ids
        )

    rejection = entry.rejected or {}
    lines = [
        ("Mine", _whose(entry)),
        ("Shadowed", _shadowed_by(catalog, entry) if entry.is_shadowed else ""),
        ("From", f"the source {entry.origin}, which is only read here" * entry.is_from_source),
        ("Problem", entry.problem),
        ("May be stale", entry.drift),
        (
            "Uncommitted",
            "agents are not sent it until it is committed or accepted" * entry.is_uncommitted,
        ),
        (
            "Asks to",
            f"{entry.action} {named([entry.target])}" if entry.action != Action.ADD else "",
        ),
        ("Why", entry.why),
        ("Ruled out", "; ".join(entry.ruled_out)),
        ("Forbids", forbidden(entry) and f"{forbidden(entry)} ({entry.enforce})"),
        ("Drafted from", named([entry.drafted_from]) if entry.drafted_words else ""),
        ("Applies to", str(entry.place) if placed else ""),
        ("For hosts", ", ".join(entry.agents)),
        ("For tasks", ", ".join(entry.when)),
        ("Priority", entry.priority if entry.priority != Priority.NORMAL else ""),
        ("Tags", ", ".join(entry.tags)),
        ("Replaces", named(entry.supersedes) if placed else ""),
        ("Replaced by", named(catalog.lineage.after.get(entry.id, []))),
        ("Conflicts", named(entry.conflicts)),
        ("Related", named(entry.related)),
        ("Written", signed(entry.generated)),
        ("Approved", signed(entry.verified)),
        (
            "Set aside" if entry.status == Status.SET_ASIDE else "Rejected",
            ": ".join(filter(None, (signed(rejection), rejection.get("why")))),
        ),
        ("Stale after", entry.stale_after),
    ]
    return [(label, value) for label, value in lines if value]


def compared(old: Entry, new: Entry) -> tuple[str, str]:
    """Return the texts of two versions, each followed by the keys in which they differ."""
    was, now = _keys_of(old), _keys_of(new)
    differing = [label for label in was if was[label] != now[label]]
    before, after = (
        "\n".join([entry.body, *(f"{label}: {own[label]}" for label in differing if own[label])])
        for entry, own in ((old, was), (new, now))
    )
    return before, after


def _keys_of(entry: Entry) -> dict[str, str]:
    shown = ["Why", "Ruled out", "Forbids", "Applies to", "For tasks", "Priority", "Tags"]
    shown += ["Stale after", "For hosts"]
    lines = dict(details(Catalog({}), entry)) | {"Title": entry.title, "Type": entry.type}
    return {label: lines.get(label, "") for label in (*shown, "Title", "Type")}


def _shadowed_by(catalog: Catalog, entry: Entry) -> str:
    copies = (e for e in catalog.entries if e.is_in_force and borrowed.stands_in_for(e, entry))
    return f"my agents get a used change in its place ({', '.join(copy.id for copy in copies)})"


def _whose(entry: Entry) -> str:
    if tie := entry.borrowed:
        if tie["is_edited"]:
            return f"my own wording, not shared yet, of what came from the branch {tie['branch']}"
        if tie["settled_by"]:
            return f"as {tie['onto']} has it, until this branch merges that"
        used = f"used from the branch {tie['branch']}, until it is merged"
        return f"{used}; to stop: memtui dismiss {entry.id}"
    where = "every repository" if entry.is_everywhere else "this repository"
    return f"only for me, in {where}; never committed" * entry.is_mine


def describe(repository: Repository, catalog: Catalog, entry: Entry) -> str:
    lines = details(catalog, entry)
    for source in entry.sources:
        quote = f' "{source["quote"]}"' if "quote" in source else ""
        lines.append(("Source", source.get("resource", "") + quote))
    lines += whereabouts(repository, entry)
    parts = (
        "  ".join(filter(None, (entry.id, entry.type, entry.status_label, entry.title))),
        entry.in_file.lead_in if entry.in_file else "",
        entry.body,
        "\n".join(f"{label + ':':12} {value}" for label, value in lines),
    )
    return "\n\n".join(part for part in parts if part)


def describe_history(history: "History") -> str:
    lines = []
    for version in history.versions:
        mark = "●" if version.status == "live" else "○"
        whose = version.origin_label and f" [{version.origin_label}]"
        lines.append(f"{mark} {version.id}  {version.status_label}  {version.label}{whose}")
        notes = [
            version.why and f"Why: {version.why}",
            history.held(version) and f"Held {history.held(version)}",
            signed(version.verified) and f"Approved: {signed(version.verified)}",
            *(
                f"{event.date}  {signer({'by': event.by})}  {event.summary}"
                for event in history.events_of(version)
            ),
            *("  ".join(commit[:4]) for commit in history.commits_of(version)),
        ]
        lines += [f"│ {note}" for note in notes if note]
    return "\n".join(filter(None, [*lines, history.problem]))


def describe_hit(entry: Entry, query: str) -> str:
    """Render a search hit for an agent: cut if long, and labelled if it is not to be followed."""
    from memtui.store.search.hit_excerpts import excerpt_for

    entry = excerpt_for(entry, query, 1500)
    marks = {"archived": " ARCHIVED, no longer applies.", "unreviewed": " UNREVIEWED log line."}
    text = slice_text.item(
        entry._replace(match=(), body=entry.body[:1500]), entry.type == EntryType.SKILL
    )
    if len(entry.body) > 1500:
        text += "  (cut; `get` has the rest)\n"
    return f"{entry.id}, {entry.type}, {entry.place}.{marks.get(entry.status, '')}\n{text}"


def whereabouts(repository: Repository, entry: Entry) -> list[tuple[str, str]]:
    """Return labelled lines for how often it was said again and delivered here, and its file."""
    lines = [("File", repository.shown(entry.file))]
    if entry.in_file:
        lines = [
            ("File", f"{path}:{first}" + " (generated)" * (path in entry.in_file.generated))
            for path, first, _ in entry.in_file.spans
        ]
    if use := usage.uses(repository, [entry.id]).get(entry.id):
        last = time.strftime("%Y-%m-%d", time.localtime(use.last))
        lines.insert(0, ("Delivered", f"{count(use.times, 'time')}, last on {last}"))
    if times := said_again.of(repository, entry.id):
        last = times[0].at[:10]
        lines.insert(0, ("Said again", f"{count(len(times), 'time')} in sessions, last on {last}"))
    return lines


def rehearsal(denied: Sequence[str], most: int = 10) -> str:
    """Describe the commits that a rule would have denied, as `Checks.rehearse` lists them."""
    if not denied:
        return "It would have denied none of the last 200 commits."
    return "\n".join(
        [f"It would have denied {len(denied)} of the last 200 commits:", *denied[:most]]
    )
