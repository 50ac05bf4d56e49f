"""Commands for what the team's branches offer."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import click

from memtui.cli import printing
from memtui.cli.opening import memory_here
from memtui.store.api import Memory
from memtui.store.entries.json_record import record
from memtui.store.entries.naming import listed
from memtui.store.team.receiving.offer import IDLE_DAYS, Offer, OfferKind
from memtui.store.text.plain import count, fold, shorten

_ids = click.argument("ids", metavar="ID...", nargs=-1, required=True)


@click.command()
def fetch() -> None:
    """Fetch the team's branches, and list what they offer."""
    memory = memory_here()
    memory.team.fetch()
    print_offers(memory.pinned().team.offers())


@click.command()
@_ids
def use(ids: tuple[str, ...]) -> None:
    """Use what a fetched branch offers, as mine, until it is merged."""
    printing.outcome(memory_here().pinned().team.use(*ids))


@click.command()
@_ids
def dismiss(ids: tuple[str, ...]) -> None:
    """Hide what a fetched branch offers until it changes, or stop using it."""
    printing.outcome(memory_here().pinned().team.dismiss(*ids))


def print_offers(offers: Sequence[Offer], *, with_idle: bool = False) -> None:
    """Print a line for each offer. Where two have one id, each is given its whole name."""
    times = Counter(offer.entry.id for offer in offers)
    shown = [offer for offer in offers if with_idle or not offer.is_idle]
    rows = [
        (
            offer.name if times[offer.entry.id] > 1 else offer.entry.id,
            offer.kind,
            offer.entry.scope or ".",
            f"{shorten(listed(offer.entry), 70)} "
            f"[{', '.join(filter(None, (offer.author, offer.branches[0], _owned(offer))))}]",
        )
        for offer in shown
    ]
    widths = [min(max((len(row[n]) for row in rows), default=0), 40) for n in range(3)]
    lines = (
        "  ".join(fold(cell).ljust(width) for cell, width in zip(row, [*widths, 0], strict=True))
        for row in rows
    )
    if rows:
        printing.result("\n".join(lines))
    if idle := len(offers) - len(shown):
        printing.message(
            f"{count(idle, 'offer')} on branches idle for {IDLE_DAYS} days: "
            "memtui list --status shared --idle"
        )
    elif not rows:
        printing.message("The fetched branches offer nothing new.")


def offer_record(memory: Memory, offer: Offer) -> dict[str, Any]:
    return record(memory.repository, offer.entry) | {
        "status": "shared",
        "name": offer.name,
        "kind": offer.kind,
        "over": [entry.id for entry in offer.over],
        "branch": offer.branches[0],
        "branches": offer.branches,
        "author": offer.author,
        "owners": offer.owners,
        "merged": offer.is_merged,
        "idle": offer.is_idle,
    }


def describe(memory: Memory, offer: Offer) -> str:
    from difflib import unified_diff

    from memtui.store.curation import describing

    entry = offer.entry
    lines = [*offer.details(), *describing.details(memory.catalog(), entry)]
    parts = [f"{offer.name}  {entry.type}  shared: {offer.kind}  {entry.title}".strip(), entry.body]
    for old in offer.over if offer.kind != OfferKind.RETIREMENT and not entry.target else ():
        was, now = (text.split("\n") for text in describing.compared(old, entry))
        parts.append("\n".join(unified_diff(was, now, f"here, {old.id}", "offered", lineterm="")))
    parts.append("\n".join(f"{label + ':':12} {value}" for label, value in lines))
    return "\n\n".join(filter(None, parts))


def _owned(offer: Offer) -> str:
    return f"owned by {' '.join(offer.owners)}" if offer.owners else ""
