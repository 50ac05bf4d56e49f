"""A source's pin: the commit that it was copied from, and a digest of each of its files.

Hooks hold every copied entry against it, so it is read through the parse cache.
"""

from collections.abc import Sequence

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.entries.origin import Origin
from memtui.store.errors import Refusal
from memtui.store.light import Any, NamedTuple
from memtui.store.repo import layout, pathname
from memtui.store.repo.repository import Repository
from memtui.store.storage.parse_cache import NamedFile, ParseCache


class Pin(NamedTuple):
    url: str = ""
    ref: str = ""
    """The branch, tag or commit that updates follow. Empty for the default branch."""
    commit: str = ""
    files: dict[str, str] = {}
    """By path from the source's folder, each file's digest with Unix line ends."""
    problem: str = ""
    """Why it cannot be read, if it cannot."""


MISSING = Pin(problem="it is missing")


def file_of(source: Origin) -> str:
    return f"{source.root}/{layout.PIN}"


def read(repository: Repository, parse_cache: ParseCache, source: Origin) -> Pin:
    name = file_of(source)
    found = parse_cache.parsed(name, [NamedFile(layout.PIN, repository.locate(name))], _plain)
    return Pin(*found[0]) if found else MISSING


def parse(data: bytes) -> Pin:
    """Parse a pin's file. One that is invalid comes back with only its `problem`."""
    from memtui.store.entries.schema import PinFile, validated
    from memtui.store.text import toml_text
    from memtui.store.text.plain import decode

    if b"\n<<<<<<< " in b"\n" + data:
        return Pin(problem="it has a merge conflict; take either side")
    try:
        return Pin(**validated(PinFile, toml_text.read(decode(data))).model_dump())
    except Refusal as error:
        return Pin(problem=str(error))


def write(pin: Pin) -> bytes:
    import json

    def quoted(text: str) -> str:  # For printable text, a JSON string is a TOML one.
        return json.dumps(text, ensure_ascii=False)

    lines = [
        "# Written by `memtui source`, like everything in this folder. Do not edit it.",
        *(f"{key} = {quoted(getattr(pin, key))}" for key in ("url", "ref", "commit")),
        "\n[files]",
        *(f"{quoted(name)} = {quoted(pin.files[name])}" for name in sorted(pin.files)),
    ]
    return "\n".join([*lines, ""]).encode()


def verified(entries: Sequence[Entry], source: Origin, pin: Pin) -> list[Entry]:
    """Return a source's entries, with each that its pin does not vouch for withheld."""
    start, files = len(source.root) + 1, pin.files
    return [
        entry if files.get(entry.file[start:]) == entry.digest else _withheld(entry, source, pin)
        for entry in entries
    ]


def _withheld(entry: Entry, source: Origin, pin: Pin) -> Entry:
    if pin.problem:
        problem = f"its source's {layout.PIN} cannot be used: {pin.problem}"
    elif pathname.below(entry.file, source.root) in pin.files:
        problem = f"it differs from what {source.name} had at {pin.commit[:7]}"
    else:
        problem = f"{source.name} had no such entry at {pin.commit[:7]}"
    bare = Entry(entry.id, entry.file, entry.digest, entry.scope, origin=entry.origin)
    return bare._replace(
        status=Status.WITHHELD, headline=pathname.name_of(entry.file), problem=problem
    )


def _plain(_name: str, data: bytes | str) -> tuple[Any, ...]:
    return tuple(Pin(problem=data) if isinstance(data, str) else parse(data))
