"""The real app, driven by key presses and read as text."""

import asyncio
import time
from contextlib import asynccontextmanager

from memtui.tui.app import Memtui


class Screen:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app

    @property
    def strips(self):
        # Textual has no public way to read a screen back.
        return self.app.screen._compositor.render_strips()

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.strips)

    @property
    def cursor(self):
        """The rows that a cursor is on."""
        return " ".join(part.partition("│")[0] for part in self.text.split("▌")[1:])

    async def idle(self):
        await self.pilot.pause()
        await self.until(lambda: self.app.main.workspace.is_complete)
        await self.until(lambda: not self.app.main.jobs.under_way)
        await self.pilot.pause()

    async def until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, self.text
            await asyncio.sleep(0.02)

    async def shows(self, text):
        await self.until(lambda: text in self.text)

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.idle()

    async def type(self, text):
        await self.pilot.press(*text)
        await self.idle()

    async def click(self, text, **options):
        y, row = next((y, row) for y, row in enumerate(self.text.split("\n")) if text in row)
        await self.pilot.click(offset=(row.index(text), y), **options)
        await self.idle()


@asynccontextmanager
async def opened(memory, path=".", size=(130, 36), **options):
    app = Memtui(memory, memory.resolve(path), **options)
    async with app.run_test(size=size, notifications=True) as pilot:
        screen = Screen(pilot)
        await screen.idle()
        yield screen
