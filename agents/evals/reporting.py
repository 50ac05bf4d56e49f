"""Writes the results of `memtui eval`: for a terminal, as Markdown, and as JSON records."""

from collections.abc import Sequence
from statistics import median
from typing import Any

from memtui.agents.evals.agent_runs import AgentRun, Ending
from memtui.agents.evals.verdicts import Miss, Verdict
from memtui.store.text.markdown import escaped
from memtui.store.text.plain import count, fold, shorten

_RUN_HEADINGS = ("Case", "Memory", "Passed", "Check failed", "Agent failed", "Median tokens")


def summary(verdicts: Sequence[Verdict]) -> str:
    missed = sum(bool(verdict.misses) for verdict in verdicts)
    skipped = sum(verdict.is_skipped for verdict in verdicts)
    tally = f"{len(verdicts) - missed - skipped} ok, {missed} missed"
    return f"{count(len(verdicts), 'case')}: {tally}{f', {skipped} skipped' * bool(skipped)}."


def text(verdicts: Sequence[Verdict]) -> str:
    lines = []
    for verdict in verdicts:
        result, label, host, entries, size = _row(verdict)
        lines.append(f"{result:4}  {label}  ({host}; {entries}, {size} bytes)")
        lines += [f"      {line}" for line in _details(verdict)]
    return "\n".join(lines)


def runs_text(verdicts: Sequence[Verdict], runs: Sequence[AgentRun]) -> str:
    rows = [_RUN_HEADINGS, *_run_rows(verdicts, runs)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def markdown(verdicts: Sequence[Verdict], runs: Sequence[AgentRun], host: str) -> str:
    """A job summary. It has nothing that an agent or a check printed."""
    headings = ("Result", "Case", "Host", "Arrived", "Bytes")
    blocks = ["## memtui eval", summary(verdicts), _table([headings, *map(_row, verdicts)])]
    for verdict in verdicts:
        if details := _details(verdict):
            blocks.append(f"### {escaped(_label(verdict))}")
            blocks.append("\n".join(f"- {escaped(line)}" for line in details))
    if runs:
        blocks += [f"### Runs by {host}", _table([_RUN_HEADINGS, *_run_rows(verdicts, runs)])]
    return "\n\n".join(blocks)


def record(verdict: Verdict, runs: Sequence[AgentRun], host: str) -> dict[str, Any]:
    case = verdict.case
    return {
        "number": verdict.number,
        **{key: getattr(case, key) for key in ("name", "host", "prompt", "path", "command")},
        "ok": None if verdict.is_skipped else not verdict.misses,
        "bytes": verdict.size,
        "arrived": verdict.ids,
        "named": sorted(arrival.entry.id for arrival in verdict.arrivals if arrival.is_named),
        "misses": [miss._asdict() for miss in verdict.misses],
        "notes": [note._asdict() for note in verdict.notes],
        "runs": [
            {"host": host, "memory": memory, "result": ending, "tokens": tokens, "why": why}
            for number, memory, ending, tokens, why in runs
            if number == verdict.number
        ],
    }


def _label(verdict: Verdict) -> str:
    return f"{verdict.number}. {verdict.case.label}"


def _row(verdict: Verdict) -> tuple[str, ...]:
    result = "MISS" if verdict.misses else "skip" if verdict.is_skipped else "ok"
    arrived = count(len(verdict.ids), "entry")
    return result, _label(verdict), verdict.case.host, arrived, f"{verdict.size:,}"


def _details(verdict: Verdict) -> list[str]:
    def line(miss: Miss) -> str:
        item = miss.item if miss.key == "max_bytes" else f'"{shorten(miss.item, 60)}"'
        return f"{miss.key} {item}: {fold(miss.why)}"

    if verdict.is_skipped:
        return ["it has only a `check`, which needs --agent"]
    return [*map(line, verdict.misses), *(f"note: {line(note)}" for note in verdict.notes)]


def _run_rows(verdicts: Sequence[Verdict], runs: Sequence[AgentRun]) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    for verdict in verdicts:
        for side, with_memory in (("with", True), ("without", False)):
            if own := [
                r for r in runs if (r.number, r.with_memory) == (verdict.number, with_memory)
            ]:
                passed, *failed = (str(sum(r.ending == ending for r in own)) for ending in Ending)
                # An agent that failed at once would make its side look cheap.
                used = [r.tokens for r in own if r.tokens and r.ending != Ending.AGENT_FAILED]
                tokens = f"{median(used):,.0f}" if used else "-"
                rows.append((_label(verdict), side, f"{passed} of {len(own)}", *failed, tokens))
    return rows


def _table(rows: Sequence[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(map(escaped, row)) + " |" for row in rows]
    return "\n".join([lines[0], "|" + "---|" * len(rows[0]), *lines[1:]])
