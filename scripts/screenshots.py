"""Writes screenshots/*.svg from the app itself, on the sample repository of `memtui demo`."""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from memtui.tui import demo
from support.screen import opened

FOLDER = Path(__file__).parent.parent / "screenshots"
KEYS = {
    "browse": "2",
    "history": "2 j j t",
    "inbox": "] n n",
    "health": "] ]",
    "log": "[ [",
    "impact": "[",
    "split": "i enter S",
    "light": "2",
}
INSTRUCTIONS = """\
# Conventions

- Open a pull request for every change.

## `services/billing/`

- Keep rounding in `services/billing/pricing.py`, and nowhere else.
- Every invoice change needs a test with two currencies.

## `web/`

- Components in `web/` take their colours from the theme.
"""


async def shoot(name: str, scratch: str) -> None:
    memory = demo.build(f"{scratch}/{name}", with_sessions=name not in ("split", "health"))
    root = Path(memory.repository.root)
    if name == "split":
        (root / "AGENTS.md").write_text(INSTRUCTIONS)
    if name == "health":
        (root / "services/billing").rename(root / "services/payments")
    async with opened(
        memory, "." if name in ("health", "impact") else demo.START.path, (124, 32)
    ) as screen:
        if name == "light":
            screen.app.theme = "memtui-light"
        await screen.press(*KEYS[name].split())
        await asyncio.sleep(2)  # Health and the history are read in the background.
        svg = screen.app.export_screenshot(title="memtui")
    # Some viewers drop the spaces that begin a run of text, and none should fetch a font.
    svg = re.sub(r"(?s)@font-face \{.*?\}", "", svg).replace("<svg ", '<svg xml:space="preserve" ')
    (FOLDER / f"{name}.svg").write_text(svg, encoding="utf-8")


def main() -> None:
    for name in KEYS:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(HOME=scratch, MEMTUI_CONFIG=f"{scratch}/config", MEMTUI_SEMANTIC="0")
            asyncio.run(shoot(name, scratch))


if __name__ == "__main__":
    main()
