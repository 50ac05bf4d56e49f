"""Cuts a transcript file into records: JSON lines, one JSON object's messages, or Markdown."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any

from memtui.agents.transcripts import specstory
from memtui.store.errors import Refusal
from memtui.store.text.plain import decode

MAX_LINE_BYTES = 32 * 1024 * 1024
_MAX_WHOLE_BYTES = 4 * MAX_LINE_BYTES
_DECODER = json.JSONDecoder()
Opening = Callable[[], IO[bytes]]
Records = Iterator[tuple[dict[str, Any] | None, int]]
"""Each record, or None for one that cannot be read, with the position to go on from after it."""


def of(opening: Opening, path: str) -> Callable[[int], Records]:
    """Return the function that gives this file's records from a position on."""
    with opening() as file:
        start = file.read(4096).removeprefix(b"\xef\xbb\xbf").lstrip()
    if re.match(rb'\{\s*\n|\{\s*"info"|\{"sessionId":[^\n{]*"messages":', start):
        return partial(_messages, opening)
    if not start.startswith(b"{") and specstory.wrote(start.decode(errors="replace")):
        return partial(_sections, opening, path)
    return partial(_lines, opening)


def _lines(opening: Opening, position: int) -> Records:
    with opening() as file:
        if position > file.seek(0, 2):  # It was written anew.
            position = 0
        file.seek(position)
        while line := file.readline(MAX_LINE_BYTES):
            size, is_whole = len(line), line.endswith(b"\n")
            while (
                size % MAX_LINE_BYTES == 0
                and not is_whole
                and (rest := file.readline(MAX_LINE_BYTES))
            ):
                size, is_whole, line = size + len(rest), rest.endswith(b"\n"), b"too long"
            *others, record = _values(line)
            for other in others:
                yield other if isinstance(other, dict) else None, position
            # A last line that is half written is read again next time.
            if is_whole or record:
                position += size
            if record is not None or line.strip():
                yield record if isinstance(record, dict) else None, position


def _values(line: bytes) -> list[Any]:
    """Return a line's JSON values (joined files can have two), then None for any other rest."""
    values: list[Any] = []
    try:
        text, end = line.decode().removeprefix("\ufeff").strip(), 0
        while end < len(text) and (not values or text[end] == "{"):
            value, end = _DECODER.raw_decode(text, end)
            values.append(value)
    except (ValueError, RecursionError):
        return [*values, None]
    return values if values and end == len(text) else [*values, None]


def _whole(opening: Opening) -> str:
    with opening() as file:
        if file.seek(0, 2) > _MAX_WHOLE_BYTES:
            raise Refusal(f"it is over the limit of {_MAX_WHOLE_BYTES >> 20} MB")
        file.seek(0)
        return decode(file.read())


def _messages(opening: Opening, position: int) -> Records:
    try:
        chat = json.loads(_whole(opening))
        messages = list(chat["messages"])
        if "info" in chat:
            header = {"info": chat["info"]}
        else:
            header = {key: chat[key] for key in ("sessionId", "projectHash")} | {"messages": []}
            header["kind"] = chat.get("kind", "main")
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise Refusal(f"it is no Gemini chat and no OpenCode export ({error})") from None
    # Gemini changes messages that it has written, so its chat is always read from the start.
    step = int("info" in chat)
    yield header, position
    for number, message in enumerate(messages[position:], position + 1):
        yield message if isinstance(message, dict) else None, number * step


def _sections(opening: Opening, path: str, position: int) -> Records:
    """Read from the start, whatever the position: SpecStory writes the whole file each time."""
    return ((record, 0) for record in specstory.records(_whole(opening), path))
