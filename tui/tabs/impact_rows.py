"""Builds and draws the rows that Impact lists for a path: the rules first, then the entries."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.text import Text

from memtui.agents.impact.report import is_uncounted
from memtui.agents.impact.results import Counts, Remedy
from memtui.store.entries.kinds import Enforcement
from memtui.store.entries.naming import listed
from memtui.tui.state.figures import Figures, RowFigures
from memtui.tui.views import charts
from memtui.tui.views.rows import Divider, divider_row, line

ImpactRow = RowFigures | Divider


class Measure(NamedTuple):
    """A column, and a way to sort."""

    label: str
    style: str
    of: Callable[[Counts], int]


TOKENS = Measure("tokens", "plot", lambda counts: counts.tokens)
BROKEN = Measure("broken", "error", lambda own: own.broken + own.matched + own.would_have_caught)
_BROKEN_SINCE = BROKEN._replace(of=lambda counts: counts.broken)
_IN_CONTEXT = Measure("in context", "secondary", lambda counts: counts.delivered)
_DENIED = Measure("denied", "success", lambda counts: counts.denied)
_SAID_AGAIN = Measure("said again", "warning", lambda counts: counts.said_again)
SORTS = (TOKENS, BROKEN, _SAID_AGAIN, _DENIED, _IN_CONTEXT)
_COLUMNS = (_IN_CONTEXT, TOKENS, _DENIED, BROKEN, _SAID_AGAIN)
_ROOM_FOR_ALL, _ROOM_BESIDE_COUNTS = 96, 52
_RULES = "Rules"
_REMEDIES = {Remedy.NARROW: "narrow?", Remedy.ENFORCE: "enforce?", Remedy.REWORD: "reword?"}


def key(row: ImpactRow) -> str:
    return f"{row.entry.scope}/{row.entry.id}" if isinstance(row, RowFigures) else ""


def listing(
    figures: Figures, rows: Sequence[RowFigures], sort: Measure, most_rules: int, keep: str
) -> list[ImpactRow]:
    """Return the rules that were broken most, with the one whose key is `keep`, then the rest."""
    rules = sorted((row for row in rows if row.entry.forbid), key=worst_first)
    notable = [row for row in rules if row.entry.drafted_words or row.offences or row.counts.denied]
    first = {keep, *map(key, notable[:most_rules])}
    top = rules if sort is BROKEN else [row for row in rules if key(row) in first]
    shown = {key(row) for row in top}
    rest = [row for row in rows if not (row.draft or key(row) in shown)]
    rest.sort(key=lambda row: (-sort.of(row.counts), -figures.tokens(row)))
    drawn: list[ImpactRow] = []
    if top:
        more = len(rules) - len(top)
        drawn.append(Divider(_RULES, f"{more} more when sorted by broken" if more else ""))
        drawn += [row._replace(is_among_rules=True) for row in top]
    if rest:
        drawn += [Divider(f"Entries by {sort.label if figures.has_sessions else 'tokens'}"), *rest]
    return drawn


def worst_first(row: RowFigures) -> tuple[int, int, int, int, str]:
    counts, commits = row.counts, len(row.commits or ())
    return -counts.broken, -commits, -BROKEN.of(counts), -counts.denied, row.entry.body


def draw(figures: Figures, sort: Measure, row: ImpactRow, width: int) -> Text:
    columns = _columns(figures, sort, width)
    if isinstance(row, Divider):
        # A rule's own tokens matter less than the commits that it matches.
        instead = {TOKENS: "commits"} if row.label == _RULES else {}
        labels = ((instead.get(own, own.label), own) for own in columns)
        right = Text.assemble(
            *((_under(own, text), "key" if text == sort.label else "muted") for text, own in labels)
        )
        return divider_row(row, width - right.cell_len).append(right)
    right = Text.assemble(" ", _sparkline(figures, sort, row, 14 if width > 70 else 7))
    for own in columns:
        text, style = _cell(figures, own, row)
        right.append(_under(own, text), style)
    left = Text.assemble("  ", _tag(row), line(listed(row.entry)))
    remedy = Text(" ").join(line(_REMEDIES[own.remedy], "warning") for own in row.advice[:1])
    room = width - right.cell_len - (remedy.cell_len + 1 if remedy else 0)
    if row.entry.in_file and left.cell_len + 8 < room and not figures.is_only_cost(row.entry.path):
        left.append("  ").append(line(row.entry.path, "muted"))
    left.truncate(max(room, 1), overflow="ellipsis", pad=True)
    return Text.assemble(left, " " if remedy else "", remedy, right)


def _sparkline(figures: Figures, sort: Measure, row: RowFigures, cells: int) -> Text:
    if not figures.has_sessions or (row.is_among_rules and not row.days):
        return Text()
    measure = sort
    if sort is BROKEN or (row.is_among_rules and row.offences):
        measure = _BROKEN_SINCE if row.counts.broken else BROKEN._replace(style="muted")
    ages = figures.ages
    by_age = {ages[day]: measure.of(counts) for day, counts in row.days.items() if day in ages}
    return charts.sparkline(by_age, figures.span, cells, measure.style)


def _columns(figures: Figures, sort: Measure, width: int) -> list[Measure]:
    """Return tokens, broken and the sorted column, and those of the others that fit."""
    if not figures.has_sessions:
        return [TOKENS]
    wanted = {TOKENS, BROKEN, sort}
    for own in (_SAID_AGAIN, _DENIED, _IN_CONTEXT):
        room = width - sum(len(_under(column, "")) for column in {*wanted, own})
        if width >= _ROOM_FOR_ALL or (own.of(figures.in_all) and room >= _ROOM_BESIDE_COUNTS):
            wanted.add(own)
    return [own for own in _COLUMNS if own in wanted]


def _under(column: Measure, text: str) -> str:
    return text.rjust(len(column.label) + 2)


def _cell(figures: Figures, column: Measure, row: RowFigures) -> tuple[str, str]:
    """Return a count and its style. It is blank if nothing could have been counted."""
    number, style = column.of(row.counts), "" if column is _IN_CONTEXT else column.style
    if column is TOKENS and row.is_among_rules:
        if row.commits is None:
            return "", ""
        number, style = len(row.commits), "warning"
    elif (
        column in (TOKENS, _IN_CONTEXT)
        and figures.has_sessions
        and is_uncounted(row.entry, row.counts)
    ):
        return "", ""
    elif column is TOKENS:
        number, style = figures.tokens(row), ""
    elif column is BROKEN and number:
        broken = row.counts.broken
        return (charts.brief(broken), style) if broken else (f"({charts.brief(number)})", "muted")
    elif row.draft and (column is not BROKEN or set(row.entry.forbid or ()) == {"content"}):
        return "", ""
    return (charts.brief(number), style) if number else ("·", "faint")


def _tag(row: RowFigures) -> Text:
    if not row.entry.forbid:
        return Text()
    if row.draft:
        return Text.assemble(("DRAFT  ", "accent"))
    is_blocking = row.entry.enforce == Enforcement.BLOCK
    return Text.assemble(("BLOCKS ", "success") if is_blocking else ("WARNS  ", "warning"))
