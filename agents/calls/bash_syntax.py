"""Parses Bash with tree-sitter, and rewrites the forms that its grammar is known to misread."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.machinery import PathFinder

from memtui.agents.calls.runs import UNKNOWN
from memtui.store.light import TYPE_CHECKING, Any


def _compiled_part(name: str) -> Any:
    """Load a package's extension alone. Each `__init__` imports a tenth of a hook's time."""
    package: Any = PathFinder.find_spec(name)
    binding: Any = PathFinder.find_spec(f"{name}._binding", package.submodule_search_locations)
    module = binding.loader.create_module(binding)
    binding.loader.exec_module(module)
    return module


if TYPE_CHECKING:
    from tree_sitter import Language, Parser
    from tree_sitter import Node as Node
else:
    _library = _compiled_part("tree_sitter")
    Language, Node, Parser = _library.Language, _library.Node, _library.Parser

_Documents = dict[str, tuple[str, bool]]
_DOCUMENT = "memtui-here-document-"
HIDDEN_UNKNOWN = "\U000f0000"
"""What the parser is given for `UNKNOWN`, which it would take for the end."""
_MOST_ROUNDS = 100
_CHUNK, _SPARE_CHUNKS, _MOST_PASSES = 1024, 1000, 20
_OPENING = rb"""(?<!<)<<(-?)[ \t]*+((?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|()<>'"`\\])++)"""
_REST_OF_LINE = rb"""(?s)(?:[ \t]#[^\n]*+|'[^']*'|"(?:\\.|[^"\\])*+"|\\.|[^\n])*+\n?"""
_MISREAD = (
    # What to look for first, the pattern, the nodes that it is misread as, and the replacement.
    (b"<>", rb"<>", ("<",), b">>"),
    (b"`", rb"`(?=\s++`)", ("``",), b'`""'),
    (b"\\\n", rb"(?<=\S)\\\n(?=\S)", ("command", "file_redirect"), b""),
    (b"time", rb"\btime(?= ++(?:\{|for|while|if)\s)", ("word",), b""),
)


@cache
def _parser() -> Parser:
    return Parser(Language(_compiled_part("tree_sitter_bash").language()))


def _parsed(source: bytes) -> Node:
    if max(map(len, source.split()), default=0) > _CHUNK:
        source = source[: _parsable(source)]
    return _parser().parse(source).root_node


def _parsable(source: bytes) -> int:
    """Return where the first line begins that the parser reads over and over, or else the end.

    After an error, the grammar scans from each token to the next space, which takes quadratic time.
    Nothing is used from the line of an error on.
    """
    left, last, restart = _SPARE_CHUNKS + _MOST_PASSES * len(source) // _CHUNK, 0, 0

    def chunk(at: int, _point: object) -> bytes:
        nonlocal left, last, restart
        if (left := left - 1) < 0:
            return b""
        last, restart = at, at if at < last else restart
        return source[at : at + _CHUNK]

    _parser().parse(chunk)
    return source.rfind(b"\n", 0, restart) + 1 if left < 0 else len(source)


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def statements(text: str, documents: _Documents) -> list[Node]:
    """Return a script's top-level nodes, as far as the line on which the first error begins.

    A here-document becomes `<NAME`, and `documents[NAME]` its text and whether that is expanded.
    """
    source = text.replace(UNKNOWN, HIDDEN_UNKNOWN).encode(errors="replace") + b"\n"
    source, root = _mended(*_without_documents(source, documents))
    nodes = root.children
    if not root.has_error:
        return nodes
    # After an error, there is no telling commands from quoted text.
    first = next((node for node in nodes if node.has_error or not _is_statement(node)), root)
    line_start = source.rfind(b"\n", 0, first.start_byte)
    while line_start > 0 and source[line_start - 1 : line_start] == b"\\":
        line_start = source.rfind(b"\n", 0, line_start)
    whole = [node for node in nodes if node.end_byte <= line_start]
    return whole + _valid_lines(source[whole[-1].end_byte if whole else 0 :])


def _valid_lines(source: bytes) -> list[Node]:
    """Return the nodes of the first lines that are valid alone. An error's node may hold some."""
    ends = [found.end() for found in re.finditer(rb"(?<!\\)\n", source[: 2 * _CHUNK])]
    for end in reversed(ends[:_MOST_PASSES]):
        root = _parser().parse(source[:end]).root_node
        if not root.has_error and not (root := _mended(source[:end], root)[1]).has_error:
            return root.children
    return []


def _mended(source: bytes, root: Node) -> tuple[bytes, Node]:
    """Return the script and its tree once nothing is misread, or else an empty one."""
    for _ in range(_MOST_ROUNDS):
        if not (mends := sorted(set(_mends(source, root)))):
            return source, root
        source = _replaced(source, mends)
        root = _parsed(source)
    return b"", _parsed(b"")


def document_body(text: str) -> Node | None:
    """Return the node of a here-document whose variables and commands are to be expanded."""
    end = _DOCUMENT.upper()
    # The grammar overlooks an expansion that only white space comes before on its line.
    marked = re.sub(r"(?m)^", "\3", text.replace(UNKNOWN, HIDDEN_UNKNOWN))
    root = _parser().parse(f": <<{end}\n{marked}\n{end}\n".encode()).root_node
    if root.has_error:
        return None
    return root.children[0].children[1].children[2]


def _is_statement(node: Node) -> bool:
    return node.type in (";", "&") if not node.is_named else node.type != "word"


def _without_documents(source: bytes, documents: _Documents) -> tuple[bytes, Node]:
    """Take the here-documents out: the grammar misreads much of what may follow `<<` on a line."""
    for _ in range(_MOST_ROUNDS):
        root = _parsed(source)
        cuts: list[tuple[int, int, bytes]] = []
        line_end = end = 0
        is_trusted = True
        for opening in re.finditer(_OPENING, source) if b"<<" in source else ():
            at = opening.start()
            if line_end <= at < end:
                continue
            if at >= line_end and not is_trusted:
                break
            token = root.descendant_for_byte_range(at, at + 1)
            # One that begins a command, or is the second on its line, is read as two `<`.
            if not (token and token.type in ("<<", "<<-", "<")):
                continue
            parent = token.parent if at >= line_end else None
            if parent and parent.type == "binary_expression":
                continue
            if at >= line_end:
                rest = re.compile(_REST_OF_LINE).match(source, opening.end())
                line_end = end = rest.end() if rest else len(source)
            name, start = f"{_DOCUMENT}{len(documents)}", end
            documents[name], end = _document(source, start, opening)
            cuts += [(*opening.span(), f"<{name} ".encode()), (start, end, b"")]
            # If the parser ended it elsewhere, what it made of the rest is void.
            is_trusted = bool(parent and parent.end_byte == end - 1 and not parent.has_error)
        if not cuts:
            break
        source = _replaced(source, sorted(cuts))
    else:
        root = _parsed(source)
    return source, root


def _document(source: bytes, start: int, opening: re.Match[bytes]) -> tuple[tuple[str, bool], int]:
    """Return the here-document that begins at `start`, and where the line that closes it ends."""
    word = re.sub(rb"""['"\\]""", b"", opening[2])
    indent = rb"\t*" if opening[1] else b""
    closing = re.compile(rb"(?m)^%b%b(?:\r?\n|(?=\)))" % (indent, re.escape(word)))
    found = closing.search(source, start)
    stop, end = found.span() if found else (len(source), len(source))
    body = re.sub(rb"(?m)^\t+", b"", source[start:stop]) if indent else source[start:stop]
    text = body.decode(errors="replace").replace(HIDDEN_UNKNOWN, UNKNOWN)
    return (text, word == opening[2]), end


def _mends(source: bytes, root: Node) -> Iterator[tuple[int, int, bytes]]:
    """Yield replacements that mean the same to Bash, wherever the tree shows a misreading."""
    at = source.find(b"\n")
    while 0 <= at < len(source) - 1:
        # A line after a long pipeline, or one that begins with `\`, is taken for more arguments.
        node = root.descendant_for_byte_range(at, at + 1)
        if node and source[at - 1 : at] != b"\\":
            if node.type == "word" and node.start_byte == at:
                yield at + 1, at + 1, b" "
            elif node.type in ("command", "file_redirect", "redirected_statement"):
                ends = [c.end_byte for c in node.children if c.end_byte <= at and not c.is_extra]
                if ends:
                    yield ends[-1], ends[-1], b";"
        at = source.find(b"\n", at + 1)
    for sign, pattern, kinds, new in _MISREAD:
        for found in re.finditer(pattern, source) if sign in source else ():
            node = root.descendant_for_byte_range(found.start(), found.start() + 1)
            if node and node.type in kinds:
                yield *found.span(), new


def _replaced(source: bytes, changes: list[tuple[int, int, bytes]]) -> bytes:
    parts, at = [], 0
    for start, end, new in changes:
        parts += [source[at:start], new]
        at = end
    return b"".join([*parts, source[at:]])
