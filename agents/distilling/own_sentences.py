"""Finds the sentences that a person wrote, leaving out code, quotations and pasted documents."""

import re
from collections.abc import Iterator

from markdown_it.tree import SyntaxTreeNode

from memtui.store.text import sentences
from memtui.store.text.plain import fold
from memtui.store.text.sections import parser

_OPEN_QUOTE = re.compile(r'(?s)[^"“”]*+(?:["“][^"“”]*+["”][^"“”]*+)*+["“][^"“”]*+')
_MOST_READ = 4000


def own_sentences(message: str) -> Iterator[str]:
    """Yield the sentences of a message's paragraphs. One that leads in to a list includes it.

    A message with a heading or several lists is a document, such as a plan, and has none.
    """
    if len(message) > _MOST_READ:
        return
    lines = message.split("\n")
    blocks = SyntaxTreeNode(parser().parse(message)).children
    lists = sum(block.type.endswith("_list") for block in blocks)
    if lists > 1 or any(block.type == "heading" and "#" in block.markup for block in blocks):
        return
    texts = ["\n".join(lines[slice(*block.map or (0, 0))]).strip() for block in blocks]
    if [block.type for block in blocks] == ["bullet_list"]:  # Nothing leads in to its items.
        yield from sentences.of_entry(message)
    before, is_presented = "", False
    for number, block in enumerate(blocks):
        text = texts[number]
        if block.type == "paragraph":
            has_list = any(
                after.type.endswith("_list") for after in blocks[number + 1 : number + 2]
            )
            for part in filter(None, sentences.split(text)):
                # Whatever follows a line that ends in a colon is being shown, not said.
                if not is_presented and not _OPEN_QUOTE.fullmatch(before):
                    leads_in = has_list and part.endswith(":") and text.endswith(part)
                    yield f"{fold(part)}\n\n{texts[number + 1]}" if leads_in else fold(part)
                before += part
                is_presented |= part.rstrip().endswith(":")
        else:
            is_presented = False
