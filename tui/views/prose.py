"""Renders Markdown, code and diffs. Slow to import, so nothing in the first frame needs it."""

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from rich import box
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown
from rich.padding import Padding
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from memtui.store.text.markdown import without_code
from memtui.store.text.plain import visible
from memtui.store.text.secrets import has_redactions, redactions
from memtui.store.text.sections import parser
from memtui.tui.views.rows import line, said
from memtui.tui.views.word_diff import word_diff

GAP = Text()
# Past this, parsing Markdown would hold up the cursor; the text is shown as it is.
_MOST_MARKDOWN = 20_000
_MOST_PARSED = 100_000
_NARROWEST_COLUMN = 8
# HTML, entities, images, and the titles and definitions of links.
_HIDDEN_BY_RENDERING = re.compile(r"<[!/?A-Za-z]|&#?\w+;|!\[|\]\([^()\s]*+\s|\]:")


class Code:
    """Source code in pygments colours that suit the theme in use when it is drawn."""

    def __init__(self, code: str, lexer: str, first_line: int = 0) -> None:
        self._code, self._lexer, self._first_line = visible(code), lexer, first_line

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        colour = console.get_style("primary").color
        is_dark = colour is None or sum(colour.get_truecolor()) > 400
        yield Syntax(
            self._code,
            self._lexer,
            theme="ansi_dark" if is_dark else "ansi_light",
            word_wrap=True,
            line_numbers=bool(self._first_line),
            start_line=self._first_line,
        )


class _Fence(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield indented(Code(str(self.text).rstrip(), self.lexer_name))


class _PlainHeading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.text


class _Markdown(Markdown):
    elements = Markdown.elements | {
        "fence": _Fence,
        "code_block": _Fence,
        "heading_open": _PlainHeading,
    }


class _Grid:
    """A Markdown table, drawn as one. Each cell is shown as written, and none is cut short."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        head, _, *rows = (
            re.split(r"(?<!\\)\|", re.sub(r"^\||(?<!\\)\|$", "", row.strip()))
            for row in self._lines
        )
        cells = [[_marked(cell.strip()) for cell in row] for row in (head, *rows)]
        # A row may have more cells than the head, which Markdown would drop.
        columns = list(zip_longest(*cells, fillvalue=Text()))
        widths = [max(1, *(cell.cell_len for cell in column)) for column in columns]
        room = options.max_width - 3 * (len(columns) - 1)
        if sum(min(width, _NARROWEST_COLUMN) for width in widths) > room:
            yield from raw("\n".join(self._lines))
            return
        widest = next(w for w in range(room, 0, -1) if sum(min(w, own) for own in widths) <= room)
        table = Table(
            box=box.MINIMAL,
            show_edge=False,
            pad_edge=False,
            border_style="faint",
            header_style="bold",
            show_lines=max(widths) > widest,
        )
        for column, width in zip(columns, widths, strict=True):
            table.add_column(column[0], overflow="fold", max_width=min(width, widest))
        for row in cells[1:]:
            table.add_row(*row)
        yield table


def markdown(text: str) -> list[RenderableType]:
    """Render Markdown. If that could hide any of it, show it as written."""
    prose = without_code(text[:_MOST_MARKDOWN])
    is_plain = len(text) <= _MOST_MARKDOWN and visible(text) == text and not has_redactions(text)
    has_fence_notes = is_plain and re.search(r"(?:```|~~~)[^\s`~]*+[ \t]++\S", text)
    if not is_plain or has_fence_notes or _HIDDEN_BY_RENDERING.search(prose):
        return as_written(text)
    blocks: list[RenderableType] = []
    for run in _runs(text):
        rendered = run if isinstance(run, _Grid) else _Markdown(run, hyperlinks=False)
        blocks += [GAP, rendered] if blocks else [rendered]
    return blocks


def as_written(text: str) -> list[RenderableType]:
    """Render the source, with only its tables drawn. Nothing in it can hide."""
    blocks: list[RenderableType] = []
    for run in _runs(text):
        blocks += [run] if isinstance(run, _Grid) else raw(run)
    return blocks


def _runs(text: str) -> Iterator[str | _Grid]:
    """Yield the text's tables, and the text between them."""
    lines, at = text.split("\n"), 0
    may_have_tables = "|" in text and len(text) <= _MOST_PARSED
    # To the parser a lone carriage return would end a line.
    for token in parser().parse(text.replace("\r", " ")) if may_have_tables else ():
        if token.type == "table_open" and token.map and not re.match(r"\s*>", lines[token.map[0]]):
            first, stop = token.map
            if first > at:
                yield "\n".join(lines[at:first])
            yield _Grid(lines[first:stop])
            at = stop
    if at < len(lines):
        yield "\n".join(lines[at:])


def raw(text: str) -> list[RenderableType]:
    """Render the text exactly as written, one block for each line, with redactions marked."""
    return [*map(_marked if has_redactions(text) else said, text.split("\n"))]


def _marked(text: str) -> Text:
    shown = said(text)
    for start, end in redactions(shown.plain):
        shown.stylize("reverse", start, end)
    return shown


def heading(text: str) -> Text:
    return line(text, "bold")


def indented(block: RenderableType, by: int = 2) -> RenderableType:
    return Padding(block, (0, 0, 0, by), expand=False)


class Labelled:
    """A label, and beside it a value that wraps under itself."""

    def __init__(self, label: Text, value: Text, again: Text | None = None) -> None:
        self._label, self._value = label, value
        self._again = Text(" " * label.cell_len) if again is None else again

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        lines = self._value.wrap(console, max(options.max_width - self._label.cell_len, 4))
        for number, text in enumerate(lines):
            yield Text.assemble(self._again if number else self._label, text)


def labelled(pairs: Iterable[tuple[str, str]]) -> list[RenderableType]:
    pairs = list(pairs)
    width = max([11, *(len(label) for label, _ in pairs)])
    return [Labelled(said(f"{label:{width}} ", "muted"), said(value)) for label, value in pairs]


def changes(old: str, new: str, *, marked: bool) -> Text:
    """A word diff. `marked` adds git's brackets, for a screen without colour."""
    brackets = {"removed": "[-{}-]", "added": "{{+{}+}}"} if marked else {}
    text, previous = Text(), ""
    for kind, run in word_diff(old, new):
        if (previous, kind) == ("removed", "added") and not marked:
            text.append(" ")
        style = "" if kind == "same" else f"diff.{kind}"
        text.append(said(brackets.get(kind, "{}").format(run), style))
        previous = kind
    return text


def diff_line(text: str) -> Text:
    return said(text, {"+": "success", "-": "error", "@": "muted"}.get(text[:1], ""))


def side_by_side(left: tuple[str, str], right: tuple[str, str]) -> RenderableType:
    """Two texts under their names, with the words that differ picked out."""
    runs = word_diff(left[1], right[1])

    def side(own: str) -> Text:
        styles = {own: "differs", "same": ""}
        return Text().join(said(run, styles[kind]) for kind, run in runs if kind in styles)

    table = Table.grid(padding=(0, 2), expand=True)
    table.add_column(ratio=1, overflow="fold")
    table.add_column(ratio=1, overflow="fold")
    table.add_row(line(left[0], "primary"), line(right[0], "primary"))
    table.add_row(side("removed"), side("added"))
    return table
