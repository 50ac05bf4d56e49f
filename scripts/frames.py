"""Draws the app's screen as SVG, one row at a time, so that a recording stores each row once."""

from html import escape

from rich.cells import cell_len
from textual.strip import Strip

CELL, ROW = 9, 18
FONT = "font-size:14.95px;font-family:Menlo,Consolas,'DejaVu Sans Mono',monospace;white-space:pre"


def row(strip: Strip, ground: str) -> str:
    """Return one row's shapes. Each run of text is pinned to its cells, whatever the font."""
    behind, words, x = [], [], 0
    for text, style, _ in strip.simplify():
        width = cell_len(text) * CELL
        if style and style.bgcolor and (fill := style.bgcolor.get_truecolor().hex) != ground:
            behind.append(f'<rect x="{x}" width="{width + 0.5}" height="{ROW}" fill="{fill}"/>')
        if style and style.color and (shown := text.strip()):
            start = x + (len(text) - len(text.lstrip())) * CELL
            looks = f'fill="{style.color.get_truecolor().hex}"'
            looks += ' font-weight="bold"' * bool(style.bold)
            looks += ' font-style="italic"' * bool(style.italic)
            looks += ' text-decoration="line-through"' * bool(style.strike)
            place = f'x="{start}" y="14" textLength="{cell_len(shown) * CELL}"'
            words.append(f"<text {place} {looks}>{escape(shown, quote=False)}</text>")
        x += width
    return "".join(behind + words)
