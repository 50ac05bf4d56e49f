"""Expands Bash's words: quotes, variables, substitutions, braces, `~` and wildcards."""

import os
import re
from collections.abc import Callable, Sequence

from memtui.agents.calls import bash_syntax
from memtui.agents.calls.bash_syntax import HIDDEN_UNKNOWN, Node, text_of
from memtui.agents.calls.running import unescaped
from memtui.agents.calls.runs import UNKNOWN, Word, braces

_MOST_CHARACTERS = 4_000_000
"""For all of a script's expansions, since `a=$a$a` doubles. After that, long ones are unknown."""
_ALWAYS_FITS = 4000
_WORD_COST = 20
# While a word is expanded, its quoted characters hide in a private-use plane. A part that is not
# known keeps its spelling between UNKNOWN and _KNOWN.
_SPECIAL = "{},*?[]~ \t\n"
_HIDE = {ord(mark): 0xF0000 + ord(mark) for mark in _SPECIAL}
_HIDE_BRACES = {ord(mark): _HIDE[ord(mark)] for mark in "{},~"}
_SHOW = {hidden: mark for mark, hidden in _HIDE.items()} | {ord(HIDDEN_UNKNOWN): 0}
_AS_GLOB = _SHOW | {_HIDE[ord(mark)]: f"[{mark}]" for mark in "*?["}
_KNOWN, _QUOTES = "\1", "\2"
_EXPANSIONS = ("simple_expansion", "expansion", "command_substitution", "arithmetic_expansion")


class Expander:
    def __init__(
        self,
        variable: Callable[[str], Sequence[str]],
        substitute: Callable[[Sequence[Node] | str], tuple[str, str]],
    ) -> None:
        """`substitute` runs commands, and returns what they print and how they are spelled."""
        self._variable, self._substitute = variable, substitute
        self._room = _MOST_CHARACTERS

    def words(self, node: Node) -> list[Word]:
        fields = (
            f
            for text in braces(self._marked(node, False), UNKNOWN + _KNOWN)
            for f in text.split(" ")
        )
        return [_word(field) for field in fields if field]

    def value(self, node: Node) -> Word:
        """Return a node as one word, as in an assignment."""
        return _word(self._marked(node, True).replace(" ", " ".translate(_HIDE)))

    def document(self, text: str) -> str:
        body = bash_syntax.document_body(text) if "$" in text or "`" in text else None
        if not body:
            return text
        return _word(self._quoted(body, 0, "$`\\")).value.replace("\3", "").removesuffix("\n")

    def _marked(self, node: Node, is_quoted: bool) -> str:
        text = text_of(node)
        match node.type:
            case "raw_string":
                return _QUOTES + text[1:-1].translate(_HIDE)
            case "ansi_c_string":
                return _QUOTES + unescaped(text[2:-1]).translate(_HIDE)
            case "string":
                return _QUOTES + self._quoted(node, 1, '$`\\"')
            case "concatenation" | "command_name" | "translated_string":
                return "".join(self._marked(child, is_quoted) for child in node.children)
            case "simple_expansion" | "expansion":
                return self._filled(self._parameter(node), text, is_quoted)
            case "command_substitution" | "process_substitution":
                printed, spelled = self._substitute(node.children[1:-1])
                opening = node.children[0].type.replace("`", "$(")
                printed = printed.rstrip("\n") if opening == "$(" else UNKNOWN
                return self._filled([printed], f"{opening}{spelled})", is_quoted)
            case "arithmetic_expansion" | "array" | "subscript":
                self.run_inside(node)
                return self._filled([UNKNOWN], "$(())", is_quoted)
        if "\\" in text:
            return re.sub(r"(?s)\\(.)", lambda escape: escape[1].translate(_HIDE), text)
        return text

    def _filled(self, values: Sequence[str], typed: str, is_quoted: bool) -> str:
        """Return an expansion's values, marked. Each space that is left ends a word."""
        if (size := sum(len(value) + _WORD_COST for value in values)) > max(
            self._room, _ALWAYS_FITS
        ):
            values = [UNKNOWN]
        else:
            self._room -= size
        if typed.strip() in ("$HOME", "${HOME}") and values == [UNKNOWN]:
            return "$HOME"
        if is_quoted:
            text = " ".join(value.translate(_HIDE) for value in values)
        else:
            text = " ".join(" ".join(values).split()).translate(_HIDE_BRACES)
        spelling = typed.strip().replace(UNKNOWN, "").translate(_HIDE) if text == UNKNOWN else ""
        return text.replace(UNKNOWN, UNKNOWN + spelling + _KNOWN)

    def run_inside(self, node: Node) -> None:
        """Run the substitutions in a node whose own value does not matter."""
        for child in node.children:
            if child.type in ("command_substitution", "process_substitution"):
                self._marked(child, True)
            else:
                self.run_inside(child)

    def _quoted(self, node: Node, margin: int, escapable: str) -> str:
        source, parts, at = node.text or b"", [], margin
        for child in node.children:
            if child.type in _EXPANSIONS:
                # The grammar counts white space before an expansion as part of it.
                spaces = len(child.text or b"") - len((child.text or b"").lstrip())
                literal = source[at : child.start_byte - node.start_byte + spaces]
                parts += [self._literal(literal, escapable), self._marked(child, True)]
                at = child.end_byte - node.start_byte
        return "".join([*parts, self._literal(source[at : len(source) - margin], escapable)])

    def _literal(self, source: bytes, escapable: str) -> str:
        def plain(found: re.Match[str]) -> str:
            if found[1] is None:  # The grammar does not see backticks in a here-document.
                return self._substitute(found[2].replace("\3", ""))[0].rstrip("\n")
            return "" if found[1] == "\n" else found[1] if found[1] in escapable else found[0]

        text = source.decode(errors="replace")
        if "\\" in text or "`" in text:
            text = re.sub(r"(?s)\\(.)|`((?:\\.|[^`\\])*+)`", plain, text)
        return text.translate(_HIDE).replace(UNKNOWN, UNKNOWN + _KNOWN)

    def _parameter(self, node: Node) -> Sequence[str]:
        text = text_of(node).strip()
        if node.type == "simple_expansion":
            return self._variable(text[1:])[: None if text[1:] in "@*" else 1]
        self.run_inside(node)
        found = re.fullmatch(r"\$\{(\w+|@)(\[[@*]\])?(?:(:?[-=?]|%%?|##?)([\w./*-]*))?\}", text)
        if not found:
            return [UNKNOWN]
        name, every, operator, operand = found.groups("")
        values = self._variable(name)[: None if every or name == "@" else 1]
        if operator[:1] in ("%", "#"):
            return [_trimmed(value, operator, operand) for value in values]
        return values if any(values) or not operator else [operand]


def _trimmed(value: str, operator: str, pattern: str) -> str:
    """Return `${value%pattern}` and its like."""
    from fnmatch import fnmatchcase

    if UNKNOWN in value or len(value) > 1000:
        return UNKNOWN
    for size in sorted(range(len(value) + 1), reverse=len(operator) == 2):
        at = size if operator[0] == "#" else len(value) - size
        cut, kept = (value[:at], value[at:]) if operator[0] == "#" else (value[at:], value[:at])
        if fnmatchcase(cut, pattern):
            return kept
    return value


def _word(marked: str) -> Word:
    text = marked.replace(_QUOTES, "")
    shown = text.translate(_SHOW).replace(UNKNOWN, "").replace(_KNOWN, "")
    if UNKNOWN in text:
        text = re.sub(f"{UNKNOWN}[^{_KNOWN}]*+{_KNOWN}?", UNKNOWN, text)
    if (head := text.partition("/")[0]) in ("~", "$HOME"):
        text = os.path.expanduser("~").translate(_HIDE) + text[len(head) :]
    is_glob = "*" in text or "?" in text or ("[" in text and "]" in text)
    return Word(text.translate(_SHOW), shown, text.translate(_AS_GLOB) if is_glob else "")
