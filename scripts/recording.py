"""Writes screenshots/tour.svg: an animation of the app's own frames, on the demo's repository."""

import asyncio
import os
import tempfile
from html import escape
from pathlib import Path
from typing import NamedTuple

from frames import CELL, FONT, ROW, row

from memtui.tui import demo
from memtui.tui.themes import DARK
from support.screen import opened

FILE = Path(__file__).parent.parent / "screenshots" / "tour.svg"
COLUMNS, LINES, MARGIN, CAPTION = 116, 29, 12, 46


class Step(NamedTuple):
    keys: str
    caption: str
    shows: str
    """Words that must be on the screen, so that a caption cannot outlive what it describes."""
    seconds: float = 2.4


STEPS = (
    Step(
        "enter",
        "What an agent is told at a path, with your AGENTS.md read in place",
        "Invoices",
        3.4,
    ),
    Step("j j t", "Each decision keeps its reason and its history", "Refunds are per line", 3.2),
    Step("]", "A teammate's entry arrives from their branch", "Ada Example (as git says)", 2.8),
    Step("n", "Agents only propose. You see the evidence first", "def refund", 2.8),
    Step("a", "One key approves, and z takes it back", "Approved"),
    Step(
        "] ] ]", "Impact counts what each entry cost, and how often it was broken", "Broken 6", 3.6
    ),
    Step("a", "Turn that sentence of AGENTS.md into a rule that warns…", "now warns"),
    Step("b", "…or one that blocks the command", "now blocks"),
    Step("c", "It is all Markdown in git. Review the diff, and commit", "+forbid", 3),
)


async def film(scratch: str) -> list[list[str]]:
    """Press each step's keys, and return the rows of the frame that follows."""
    frames = []
    async with opened(demo.build(scratch), demo.START.path, (COLUMNS, LINES)) as screen:
        for step in STEPS:
            await screen.press(*step.keys.split())
            await screen.shows(step.shows)
            await asyncio.sleep(1)  # The header's counts follow in the background.
            await screen.idle()
            frames.append([row(strip, str(DARK.background)) for strip in screen.strips])
    return frames


def caption(step: Step) -> str:
    parts, x, y = [], 0, LINES * ROW + 14
    for key in step.keys.split():
        width = len(key) * CELL + 18
        parts.append(
            f'<rect x="{x}" y="{y}" width="{width}" height="26" rx="5" fill="{DARK.primary}"/>'
            f'<text x="{x + width / 2}" y="{y + 18}" text-anchor="middle" font-weight="bold" '
            f'fill="{DARK.background}">{escape(key)}</text>'
        )
        x += width + 6
    words = f'<text x="{x + 8}" y="{y + 19}" class="caption">{escape(step.caption)}</text>'
    return "".join(parts) + words


def animation(frames: list[list[str]]) -> str:
    """Stack the frames, each visible for its share of a loop. A still viewer shows the first."""
    ids = {shapes: n for n, shapes in enumerate(dict.fromkeys(r for f in frames for r in f))}
    total, start = sum(step.seconds for step in STEPS), 0.0
    styles, groups = [], []
    for n, (step, rows) in enumerate(zip(STEPS, frames, strict=True)):
        begins, ends = (f"{100 * at / total:.2f}%" for at in (start, start + step.seconds))
        start += step.seconds
        styles.append(
            f"#f{n}{{animation:f{n} {total:g}s step-end infinite}}"
            f"@keyframes f{n}{{0%{{opacity:0}}{begins}{{opacity:1}}{ends}{{opacity:0}}}}"
        )
        used = "".join(f'<use href="#r{ids[r]}" y="{y * ROW}"/>' for y, r in enumerate(rows))
        groups.append(f'<g id="f{n}" opacity="{int(not n)}">{used}{caption(step)}</g>')
    width, height = COLUMNS * CELL + 2 * MARGIN, LINES * ROW + 2 * MARGIN + CAPTION
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
            f'width="{width}" height="{height}" xml:space="preserve">',
            f"<style>text{{{FONT}}}",
            f"text.caption{{font-size:18px;font-family:system-ui,sans-serif;fill:{DARK.foreground}}}",
            *styles,
            "</style><defs>",
            *(f'<g id="r{n}">{shapes}</g>' for shapes, n in ids.items()),
            f'</defs><rect width="{width}" height="{height}" rx="8" fill="{DARK.panel}"/>',
            f'<rect x="2" y="2" width="{width - 4}" height="{height - CAPTION - 8}" rx="6" '
            f'fill="{DARK.background}"/>',
            f'<g transform="translate({MARGIN},{MARGIN})">',
            *groups,
            "</g></svg>\n",
        ]
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HOME=scratch, MEMTUI_CONFIG=f"{scratch}/config", MEMTUI_SEMANTIC="0")
        FILE.write_text(animation(asyncio.run(film(scratch))), encoding="utf-8")


if __name__ == "__main__":
    main()
