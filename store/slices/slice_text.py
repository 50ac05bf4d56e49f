"""Renders a slice as the Markdown that an agent reads, and cuts it to a budget."""

from collections.abc import Callable, Mapping, Sequence

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import ON_DEMAND, TYPES, EntryType, Priority
from memtui.store.slices.select import Slice
from memtui.store.text.plain import count, fold, shorten, today, visible

_BLOCK_STARTS = ("```", "~~~", "|", "    ", "- ", "* ", "1. ", "#", ">")


def render(found: Slice, budget: int | None = None) -> str:
    """The Markdown of a slice. Pass the budget that `fit` was given, to bound the closing note."""
    text = listed(found.entries, lambda entry: item(entry, found.is_offered(entry)))
    if text:
        text = _title(found) + text
    room = None if budget is None else budget - size(text)
    notes = _notes(found, room)
    return text + notes if text else notes.lstrip()


def fit(found: Slice, budget: int, relevance: Mapping[str, float] = {}) -> Slice:
    """Keep entries, by priority, relevance and nearness, within `budget` bytes in all.

    A large guide may become an excerpt. `relevance` is by id, or by `excerpts.key` for its pieces.
    """
    from memtui.store.slices import excerpts

    if size(render(found)) <= budget:
        return found
    room = budget - size(_title(found) + _left_out(found.entries, 0))
    headed: set[tuple[str, ...]] = set()
    kept: dict[str, Entry] = {}
    cut: dict[str, excerpts.Excerpter] = {}

    def take(entry: Entry, piece: int | None) -> bool:
        nonlocal room
        cost = 0
        if entry.id not in kept:
            shown = entry if piece is None else entry._replace(body=".")
            if len(shown.body) > room and not entry.may_be_offered:
                return False
            cost = size(item(shown, found.is_offered(entry)) + _new_headings(entry, headed))
        more = 0 if piece is None else cut[entry.id].take(piece, room - cost)
        if more is None or cost + more > room:
            return False
        room -= cost + more
        kept[entry.id] = entry
        headed.update([(entry.scope,), (entry.scope, entry.context)])
        return True

    ordered = sorted(found.entries, key=lambda entry: worth(entry, relevance))
    ranked_by_piece = {name.partition("#")[0] for name in relevance if "#" in name}
    turns: list[tuple[tuple[float, ...], Entry, int | None]] = []
    for entry in ordered:
        if entry.id not in ranked_by_piece:
            turns.append((worth(entry, relevance), entry, None))
            continue
        cut[entry.id] = excerpts.Excerpter(entry)
        for n in cut[entry.id].choices:
            turns.append((worth(entry, {entry.id: relevance[excerpts.key(entry, n)]}), entry, n))
    for _, entry, piece in sorted(turns, key=lambda turn: turn[0]):
        if take(entry, piece) or piece is not None or found.is_offered(entry):
            continue
        if room > excerpts.LEAST_ROOM and excerpts.can_be_cut(entry):
            cut[entry.id] = excerpts.Excerpter(entry)
            for n in cut[entry.id].choices:  # Nothing ranks its pieces, so its opening is kept.
                if not take(entry, n):
                    break
    return found._replace(
        entries=[cut[e.id].excerpt() if e.id in cut else e for e in found.entries if e.id in kept],
        left_out=[entry for entry in ordered if entry.id not in kept],
    )


def choose(
    ordered: Sequence[Entry],
    room: int,
    text_of: Callable[[Entry], str],
    measure: Callable[[str], int] = lambda text: size(text),
) -> list[Entry]:
    """Return the whole entries that fit in `room`, taken in order, counting their headings too."""
    kept = []
    headed: set[tuple[str, ...]] = set()
    for entry in ordered:
        # Once the room is nearly used, this spares a large scope the rendering of every entry.
        if len(entry.body) > room and not entry.may_be_offered:
            continue
        text = text_of(entry) + _new_headings(entry, headed)
        if len(text) <= room and (cost := measure(text)) <= room:
            room -= cost
            kept.append(entry)
            headed |= {(entry.scope,), (entry.scope, entry.context)}
    return kept


def _new_headings(entry: Entry, headed: set[tuple[str, ...]]) -> str:
    """The headings that an entry adds to those in `headed`, and the rule that may end a guide."""
    is_guide = entry.type == EntryType.GUIDE
    text = "\n---\n" if is_guide or entry.origin_label else ""
    if (entry.scope, entry.context) not in headed or entry.origin_label:
        text += _context_heading(entry, is_guide and not entry.may_be_offered)
    return text if (entry.scope,) in headed else text + _scope_heading(entry)


def listed(entries: Sequence[Entry], text_of: Callable[[Entry], str]) -> str:
    """Render entries in the order given, under the headings of their scopes."""
    parts, was_headed = [], False
    wholes = _named_wholes(entries, text_of)
    later = {part.id for own in wholes.values() for part in own[1:]}
    entries = [entry for entry in entries if entry.id not in later]
    for entry, previous in zip(entries, [None, *entries], strict=False):
        text = text_of(_following(entry, previous))
        if own := wholes.get(entry.id):
            text = text.replace(visible(_offer(entry)), visible(_offer_of_whole(own)))
        is_by_name = entry.may_be_offered and text.startswith("- ")
        is_headed = entry.type == EntryType.GUIDE and not is_by_name
        parts += [_headings(entry, is_headed, previous, was_headed), text]
        was_headed = is_headed
    return "".join(parts)


def _named_wholes(
    entries: Sequence[Entry], text_of: Callable[[Entry], str]
) -> dict[str, list[Entry]]:
    """Return the parts of a cut entry that are only named and alike, under the first one's id."""
    alike: dict[object, list[Entry]] = {}
    for entry in entries:
        if entry.part and entry.when and visible(_offer(entry)) in text_of(entry):
            whole, top = entry.part.rpartition(".")[0], _top_heading(entry)
            key = (entry.scope, entry.origin, whole, top, entry.when, _caveats(entry))
            alike.setdefault(key, []).append(entry)
    return {own[0].id: own for own in alike.values() if own[1:]}


def _top_heading(entry: Entry) -> str:
    from memtui.store.text.titles import CRUMB  # Its patterns would slow every hook.

    return entry.label.partition(CRUMB)[0]


def _offer_of_whole(parts: Sequence[Entry]) -> str:
    first, ids = parts[0], " ".join(part.id for part in parts)
    title = _top_heading(first)
    return f"Entry for {', '.join(first.when)}, in parts: {title} (`memtui show` each of {ids})"


def _following(entry: Entry, previous: Entry | None) -> Entry:
    """Return the entry without its lead-in, if the entry before it has just said that."""
    if entry.in_file and previous and previous.in_file and entry.in_file.lead_in:
        said = "\n\n".join(filter(None, (previous.in_file.lead_in, previous.body)))
        if said.startswith(entry.in_file.lead_in):
            return entry._replace(in_file=entry.in_file._replace(lead_in=""))
    return entry


def estimate(found: Slice) -> int:
    """Estimate the bytes that `render` would give, at a tenth of its cost."""
    total = 0
    for entry in found.entries:
        if found.is_offered(entry):
            total += len(entry.headline) + 40
        else:
            total += size(entry.body) + len(entry.why) + 8
            total += 0 if entry.body_leads else len(entry.headline)
    return total


def size(text: str) -> int:
    """Return the text's size in UTF-8 bytes."""
    return len(text.encode())


def item(entry: Entry, offered: bool = False) -> str:
    """Render one entry as a Markdown list item; if `offered`, only by name."""
    lead = _caveats(entry)
    if offered:
        return visible(f"- {lead}{_offer(entry)}\n")
    if entry.type == EntryType.GUIDE:
        return _section(entry, lead)
    if not entry.body_leads:
        lead += f"**{entry.headline}**" + (": " if entry.body else "")
    if lead and entry.body.startswith(_BLOCK_STARTS):
        lead = lead.rstrip() + "\n"
    text = "\n".join([lead + entry.body, *_reasons(entry)])
    text = text.replace("\n", "\n  ").replace("\n  \n", "\n\n")
    return visible(f"- {text}\n")


def _section(entry: Entry, caveats: str) -> str:
    """Render a guide as its author wrote it, under its whole trail of headings."""
    label = " · ".join(filter(None, (entry.title, entry.in_file and entry.path)))
    lead_in = entry.in_file.lead_in if entry.in_file else ""
    blocks = (
        label and f"### {label}",
        caveats.strip(),
        lead_in,
        entry.body,
        "\n".join(_reasons(entry)),
    )
    return visible("\n" + "\n\n".join(filter(None, blocks)) + "\n")


def worth(entry: Entry, relevance: Mapping[str, float]) -> tuple[float, ...]:
    """A sort key: what should be delivered first when not everything can be."""
    return (
        entry.priority != Priority.HIGH,
        -relevance.get(entry.id, 0),
        entry.priority == Priority.LOW,
        -len(entry.scope),
        not entry.match,
        TYPES.index(entry.type),
    )


def _caveats(entry: Entry) -> str:
    caveats = ["mine, not the team's"] if entry.is_mine else []
    if entry.borrowed and not (entry.borrowed["is_own"] or entry.borrowed["settled_by"]):
        caveats.append("from a teammate's branch, not merged")
    if entry.borrowed and entry.borrowed["over"]:  # The host may have loaded the other itself.
        caveats.append("in place of the team's wording")
    if entry.is_from_source:
        caveats.append(f"from {entry.origin}")
    if entry.match:
        caveats.append("only " + ", ".join(f"`{glob}`" for glob in entry.match))
    if entry.agents and not entry.in_file:
        caveats.append("only for " + ", ".join(entry.agents))
    if entry.is_uncommitted:
        caveats.append("uncommitted")
    if entry.conflicts:
        caveats.append("conflicts with " + ", ".join(entry.conflicts))
    if entry.stale_after and entry.is_stale(today()):
        caveats.append(f"may be stale: due for review since {entry.stale_after}")
    if entry.drift:
        caveats.append(f"may be stale: {entry.drift}")
    return f"({'; '.join(caveats)}) " if caveats else ""


def _offer(entry: Entry) -> str:
    kind = entry.type.capitalize() if entry.is_on_request else "Entry"
    tasks = f" for {', '.join(entry.when)}" if entry.when else ""
    use = f". {shorten(entry.why, 300)}" if entry.why and entry.type in ON_DEMAND else ""
    return f"{kind}{tasks}: {entry.headline}{use} (`memtui show {entry.id}`)"


def _reasons(entry: Entry) -> list[str]:
    if not (entry.why or entry.ruled_out):
        return []
    lines = []
    # An imported record says these in its body too, and once is enough.
    said = fold(entry.body) if entry.sources else ""
    if entry.why and fold(entry.why).removesuffix("…") not in said:
        lines.append(f"Why: {fold(entry.why)}")
    said = said.replace("*", "").replace("`", "") if len(said) > 200 else ""
    if not all(option[:20] in said for option in entry.ruled_out):
        lines.append(f"Ruled out: {'; '.join(entry.ruled_out)}")
    return lines


def _title(found: Slice) -> str:
    return visible(f"# Memory for {found.repo_path.path or 'the repository'}\n")


def _scope_heading(entry: Entry) -> str:
    return visible(f"\n## {entry.scope + '/' if entry.scope else 'Everywhere'}\n")


def _context_heading(entry: Entry, is_headed: bool) -> str:
    """`is_headed` says that the entry's own text opens with its headings."""
    return visible(f"\n### {entry.context}\n") if entry.context and not is_headed else ""


def _headings(entry: Entry, is_headed: bool, previous: Entry | None, was_headed: bool) -> str:
    context = _context_heading(entry, is_headed)
    if previous is None or previous.scope != entry.scope:
        return _scope_heading(entry) + context
    if was_headed and not (is_headed and (entry.title or entry.in_file)):
        # Or it would read as part of the section above.
        return context or "\n---\n"
    if previous.context == entry.context:
        return ""
    is_apart = entry.is_mine or entry.is_from_source or previous.is_from_source
    return context or "\n---\n" * (is_apart and not is_headed)


def _left_out(entries: Sequence[Entry], named: int) -> str:
    if not entries:
        return ""
    names = [f"{shorten(entry.headline, 50)} ({entry.id})" for entry in entries[:named]]
    if 0 < named < len(entries):
        names.append("…")
    listed = ": " + "; ".join(names) if names else "."
    return visible(f"\n{count(len(entries), 'entry')} left out for size{listed}\n")


def on_request(found: Slice) -> str:
    """Return the line that counts the documents that are too many to name."""
    more = count(found.on_request, "more document")
    return f"{more} (decisions, notes, skills) to read on request: `memtui search`."


def _notes(found: Slice, room: int | None) -> str:
    """Say what is not in the slice, as fully as there is room for."""
    rest = ""
    if found.withheld:
        rest += visible(f"\nWithheld, unreadable: {', '.join(e.path for e in found.withheld)}\n")
    if found.on_request:
        rest += f"\n{on_request(found)}\n"
    if found.below or found.more_below:
        amount = f"{'At least ' if found.more_below else ''}{count(found.below, 'more entry')}"
        rest += f"\n{amount if found.below else 'More entries'} in folders below.\n"
    most = min(len(found.left_out), 20)
    choices = [_left_out(found.left_out, named) + rest for named in range(most, -1, -1)]
    choices.append(_left_out(found.left_out, 0))
    return next((text for text in choices if room is None or size(text) <= room), "")
