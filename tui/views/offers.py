"""Renders what the team's branches offer: the Inbox's rows, and their detail."""

from collections.abc import Sequence
from itertools import takewhile

from rich.console import RenderableType
from rich.text import Text

from memtui.store.curation import describing, triage_score
from memtui.store.entries.kinds import Action
from memtui.store.entries.naming import listed
from memtui.store.storage.catalog import Catalog
from memtui.store.team.receiving.offer import Offer, OfferKind
from memtui.store.text.plain import sentence
from memtui.tui.views import prose
from memtui.tui.views.prose import GAP
from memtui.tui.views.rows import justified, line, said, type_tag

_SIGNS = {
    OfferKind.NEW: ("+", "success"),
    OfferKind.CHANGE: ("~", "accent"),
    OfferKind.RETIREMENT: ("-", "error"),
    OfferKind.PROPOSAL: ("?", "warning"),
}
_MOST_LISTED = 100


def offer_row(offer: Offer, width: int) -> Text:
    tag = type_tag(offer.entry)
    tag.pad_right(max(9 - tag.cell_len, 1))
    left = Text.assemble(_SIGNS[offer.kind], " ", tag, line(listed(offer.entry)))
    who = line(offer.author, "muted")
    if width >= 60:
        who = line(f"{offer.author} · {offer.branches[0].partition('/')[2]}", "muted")
    who.truncate(max(width - left.cell_len - 1, width // 3), overflow="ellipsis")
    return justified(left, who, width)


def offer_view(catalog: Catalog, offer: Offer, *, marked: bool) -> list[RenderableType]:
    entry, retires = offer.entry, offer.kind == OfferKind.RETIREMENT
    blocks: list[RenderableType] = [
        Text("  ").join(filter(None, (type_tag(entry), prose.heading(entry.title)))),
        line(" · ".join((offer.author, offer.branches[0], *offer.owners[:3])), "muted"),
        *(said(f"! {sentence(flag)}", "warning") for flag in triage_score.flags_of(entry)),
        GAP,
    ]
    if retires:
        blocks.append(prose.changes(entry.body, "", marked=marked))
    elif offer.over and entry.action == Action.ADD:
        for old in offer.over:
            blocks += _changes(*describing.compared(old, entry), marked=marked)
    else:
        blocks += prose.as_written(entry.body)
    return [*blocks, GAP, *prose.labelled([*offer.details(), *describing.details(catalog, entry)])]


def _changes(old: str, new: str, *, marked: bool) -> list[RenderableType]:
    """Render a word diff that begins just before the first change, which a small pane must show."""
    was, now = old.split("\n"), new.split("\n")
    same = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(was, now, strict=False)))
    if same < 3:
        return [prose.changes(old, new, marked=marked)]
    rest = ("\n".join(lines[same - 1 :]) for lines in (was, now))
    return [line(f"… {same - 1} lines as they are", "muted"), prose.changes(*rest, marked=marked)]


def group_view(offers: Sequence[Offer]) -> list[RenderableType]:
    about = "What fetched branches have, and yours lacks. No agent gets one until you use it."
    named = ((o.kind, f"{listed(o.entry)} ({o.branches[0]})") for o in offers[:_MOST_LISTED])
    return [said(about, "muted"), GAP, *prose.labelled(named)]
