"""Draws numbers with block characters. Each shape reads the same without colour."""

from collections.abc import Mapping, Sequence
from math import ceil

from rich.text import Text

_RISING = " ▁▂▃▄▅▆▇█"


def brief(number: float) -> str:
    """Format a number in at most four characters: 980, 1.2k, 34k, 5.6M."""
    for unit in ("", "k", "M", "G"):
        if number < 999.5:
            return f"{number:.1f}{unit}" if unit and number < 9.95 else f"{number:.0f}{unit}"
        number /= 1000
    return f"{number:.0f}T"


def bar(value: float, most: float, width: int, style: str) -> Text:
    """Return a bar, `width` long at the `most`. Anything above nothing shows."""
    halves = _steps(value, most, 2 * width)
    filled = "━" * (halves // 2) + "╸" * (halves % 2)
    return Text.assemble((filled, style), " " * (width - len(filled)))


def sparkline(by_age: Mapping[int, int], days: int, width: int, style: str) -> Text:
    """Return so many days, by their age, in at most `width` cells of equal span. A dot is none."""
    each = ceil(days / width) or 1
    values = [0] * ceil(days / each)
    for age, value in by_age.items():
        values[-1 - age // each] += value
    most = max(values, default=0)
    # The top step is left free, so that the lines of neighbouring rows do not touch.
    cells = ((_RISING[_steps(v, most, 7)], style) if v else ("·", "faint") for v in values)
    return Text.assemble(" " * (width - len(values)), *cells)


def area(values: Sequence[int], most: int, height: int, style: str) -> list[Text]:
    """Return the lines, from the top, of a chart with a column for each value."""
    steps = [_steps(value, most, 8 * height) for value in values]
    return [
        Text.assemble(("".join(_RISING[min(max(s - 8 * row, 0), 8)] for s in steps), style))
        for row in reversed(range(height))
    ]


def _steps(value: float, most: float, steps: int) -> int:
    return min(ceil(value * steps / most), steps) if most else 0
