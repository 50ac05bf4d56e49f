"""Renders what was counted in words, and the chart of the context's size over time."""

import time
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from memtui.agents.impact.context_history import ContextHistory
from memtui.agents.impact.report import carried
from memtui.agents.impact.results import Counts, Offence, Remedy
from memtui.store.curation import describing
from memtui.store.entries.entry import Entry
from memtui.store.text.plain import count, sentence, tokens
from memtui.tui.state.figures import Figures, RowFigures
from memtui.tui.views import charts, prose
from memtui.tui.views.prose import GAP
from memtui.tui.views.rows import hint, justified, line, said

_MOST_OFFENCES = 20
_MOST_TEXT = 20_000
_VERDICTS = {
    "broken": ("broken ", "error"),
    "matched": ("matched ", "warning"),
    "would_have_caught": ("before ", "muted"),
}
NO_SESSIONS = hint("No sessions to count. ", "D", " captures this machine's, and published ones.")


def row_view(figures: Figures, row: RowFigures, offence: int) -> list[RenderableType]:
    """Render a row's counts, the advice, its breaches from the chosen one on, and its text."""
    entry, source = row.entry, row.draft.source if row.draft else row.entry
    counted = [in_words(row.counts, entry)]
    counted += [sentence(f"that is {carried(row.carried_from)}")] if row.carried_from else []
    words = [said(text) for text in counted] * figures.has_sessions
    if row.commits is not None:
        words.append(said(f"Matches {len(row.commits) or 'none'} of the latest commits."))
    counts = Text(" ").join(filter(None, words)) if words else NO_SESSIONS
    blocks: list[RenderableType] = [*filter(None, (line(entry.label, "bold"), counts))]
    for reason, keys in _advice(figures, row):
        offers = (
            Text.assemble("  ", (k, "key"), (f" {does}", "muted")) for k, does in keys.items()
        )
        is_changeable = row.draft or not entry.is_from_source
        blocks.append(Text.assemble(said(reason, "warning"), *(offers if is_changeable else ())))
    if entry.forbid:
        where = f", in {entry.place}" if entry.scope or entry.match else ""
        blocks.append(said(f"Forbids {describing.forbidden(entry)}{where}", "muted"))
        blocks += [said(entry.why, "warning")] if entry.why and entry.drafted_words else []
    facts = [
        ("Applies to", "" if entry.forbid else str(entry.place)),
        ("From", source.headline if row.draft else ""),
        ("File", source.path if source.in_file else ""),
        ("Size", f"~{row.size:,} tokens each time" if row.size else ""),
    ]
    blocks += _offences(row.offences, offence)
    blocks += [_cut(line(commit)) for commit in (row.commits or ())[:_MOST_OFFENCES]]
    blocks += [GAP, *prose.labelled(fact for fact in facts if fact[1])]
    return [*blocks, GAP, *prose.markdown(entry.body[:_MOST_TEXT])]


def _advice(figures: Figures, row: RowFigures) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each thing to consider, with the keys that do it."""
    reasons = {advice.remedy: advice.reason for advice in row.advice}
    if row.draft:
        yield "Nothing checks it.", {"a": "makes it warn"}
    elif row.entry.only_warns:
        yield "It only warns.", {"b": "makes it block"}
    elif figures.rule_for(row):
        yield "A rule could check it.", {"r": "goes to the draft"}
    if reason := reasons.get(Remedy.NARROW):
        yield reason, {"m": "narrows it", "x": "archives it"}
    if reason := reasons.get(Remedy.REWORD):
        yield reason, {"e": "rewords it"}


def in_words(counts: Counts, entry: Entry | None = None) -> str:
    """Say what was counted, leaving out what never happened."""
    ways = [(counts.by_host, "from the host's own files"), (counts.by_hook, "by hook")]
    how = [f"{n:,} {way}" if n < counts.delivered else way for n, way in ways if n]
    is_on_request, is_rule = bool(entry and entry.is_on_request), bool(entry and entry.forbid)
    given = f"{'named' if is_on_request else 'in context'} {_times(counts.delivered)}"
    given += f" ({', '.join(how)}), for ~{charts.brief(counts.tokens)} tokens"
    parts = [
        (counts.delivered, given),
        (is_on_request, "agents read it on request, which is not counted"),
        (not (counts.delivered or is_rule or is_on_request), "no delivery was counted"),
        (counts.denied, f"denied {count(counts.denied, 'call')}"),
        (counts.broken, f"broken {_times(counts.broken)}"),
        (counts.matched, f"matched {count(counts.matched, 'call')} that may be allowed"),
        (
            counts.would_have_caught,
            f"matches {count(counts.would_have_caught, 'call')} from before its words stood",
        ),
        (counts.said_again, f"said again {_times(counts.said_again)}"),
    ]
    return " ".join(sentence(text) for is_shown, text in parts if is_shown)


def path_view(figures: Figures, counts: Counts, cost: int) -> list[RenderableType]:
    """Render what a path's entries add up to, and what the counts rest on."""
    impact = figures.impact
    if not figures.has_sessions:
        return [said(f"~{cost:,} tokens for each session."), NO_SESSIONS]
    records = [
        (label, f"{count(own.sessions, 'session')}, {own.first} to {own.last}")
        for label, own in (("Captured", impact.captured), ("Hooks saw", impact.hooked))
        if own.sessions
    ]
    notes = [said(note, "muted") for note in impact.notes]
    return [said(in_words(counts)), GAP, *prose.labelled(records), GAP, *notes]


def history_chart(history: ContextHistory, width: int, height: int) -> list[Text]:
    """Draw the tokens at an agent's start, from the first commit that gave it any to the last."""
    sizes = history.sizes
    if not sizes:
        return [line("No commit has given it any.", "muted")]
    times, most = [size.at for size in sizes], max(size.total for size in sizes)
    columns = max(width - 5, 2)
    instants = (times[0] + (times[-1] - times[0]) * n / (columns - 1) for n in range(columns))
    values = [sizes[bisect_right(times, instant) - 1].total for instant in instants]
    rows = charts.area(values, most, max(height - 1, 1), "plot")
    labels = {len(rows) - 1: "0", 0: charts.brief(tokens(most))}
    first, last = (time.strftime("%Y-%m-%d", time.gmtime(at)) for at in (times[0], times[-1]))
    dates = justified(line(first, "muted"), line(last * (last != first), "muted"), columns)
    return [
        *(Text.assemble((f"{labels.get(n, ''):>4} ", "muted"), row) for n, row in enumerate(rows)),
        Text.assemble(" " * 5, dates),
    ]


def _offences(offences: Sequence[Offence], chosen: int) -> list[RenderableType]:
    rows: list[RenderableType] = []
    for number, offence in enumerate(offences[chosen : chosen + _MOST_OFFENCES], chosen):
        row = Text.assemble(
            ("▶ " if number == chosen else "  ", "primary"),
            (f"{offence.at[:10]} ", "muted"),
            _VERDICTS[offence.column],
            line(offence.deed[:400]),
        )
        rows.append(_cut(row))
    if (more := len(offences) - chosen - len(rows)) > 0:
        rows.append(line(f"and {more:,} older", "muted"))
    return rows


def _cut(text: Text) -> Text:
    text.no_wrap, text.overflow = True, "ellipsis"
    return text


def _times(number: int) -> str:
    return "once" if number == 1 else count(number, "time")
