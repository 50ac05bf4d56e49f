"""Each tab's text on the demo repository, compared with the files in snapshots/.

After a change that is meant, write them again, and read the diff before you commit it:

    MEMTUI_UPDATE_SNAPSHOTS=1 .venv/bin/pytest tests/tui/test_snapshots.py
"""

import asyncio
import os
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from support.screen import opened

FOLDER = Path(__file__).with_name("snapshots")
# Read on import, since conftest.py clears the environment for each test.
UPDATE = bool(os.environ.get("MEMTUI_UPDATE_SNAPSHOTS"))
KEYS = {"browse": ["2"], "inbox": ["]"], "health": ["]", "]"], "log": ["[", "["], "impact": ["["]}
TODAY = datetime(2027, 1, 1, 12, tzinfo=UTC).timestamp()


@pytest.fixture(autouse=True)
def _fixed_day(monkeypatch):
    """Today decides what is stale. Every other date and id on the screen is in the demo's data."""
    gmtime = time.gmtime
    monkeypatch.setattr(time, "gmtime", lambda seconds=TODAY: gmtime(seconds))


async def settled(screen):
    """The text, once background work has stopped changing it."""
    last = None
    while last != screen.text:
        last = screen.text
        await asyncio.sleep(0.05)
        await screen.idle()
    return "".join(f"{row.rstrip()}\n" for row in last.split("\n"))


@pytest.mark.parametrize("size", [(80, 24), (140, 40)], ids="{0[0]}x{0[1]}".format)
@pytest.mark.parametrize("tab", KEYS)
async def test_a_tab_looks_as_it_did(request, tab, size):
    shop = request.getfixturevalue("used_shop" if tab == "impact" else "shop")
    async with opened(shop.memory(), "services/billing", size) as screen:
        await screen.press(*KEYS[tab])
        text = await settled(screen)
    path = FOLDER / f"{tab}-{size[0]}x{size[1]}.txt"
    if UPDATE:
        path.write_text(text, encoding="utf-8", newline="\n")
    assert text == path.read_text(encoding="utf-8")
