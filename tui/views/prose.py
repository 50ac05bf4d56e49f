"""Renders Markdown, code and diffs. Slow to import, so nothing in the first frame needs it."""

import re
from collections.abc import Iterable

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown
from rich.padding import Padding
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from memtui.store.text.markdown import without_code
from memtui.store.text.plain import visible
from memtui.store.text.secrets import has_redactions, redactions
from memtui.tui.views.rows import line, said
from memtui.tui.views.word_diff import word_diff

GAP = Text()
# Past this, parsing Markdown would hold up the cursor; the text is shown as it is.
_MOST_MARKDOWN = 20_000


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


def markdown(text: str) -> list[RenderableType]:
    shown = visible(text)
    # Rendering drops HTML and can turn an entity into a control character. Neither may hide.
    prose = without_code(shown[:_MOST_MARKDOWN])
    if len(shown) > _MOST_MARKDOWN or shown != text or re.search(r"<[!/?A-Za-z]|&#?\w+;", prose):
        return raw(text)
    return [_Markdown(shown, hyperlinks=False)]


def raw(text: str) -> list[RenderableType]:
    """Render the text exactly as written, one block for each line, with redactions marked."""
    lines = [said(part) for part in text.split("\n")]
    if has_redactions(text):
        for part in lines:
            for start, end in redactions(part.plain):
                part.stylize("reverse", start, end)
    return [*lines]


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
    return [Labelled(said(f"{label:11} ", "muted"), said(value)) for label, value in pairs]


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
