"""Settles what only shows when a repository's files are read together."""

from collections.abc import Callable, Mapping, Sequence

from memtui.store.formats import audience, discovery, managed_block
from memtui.store.formats.candidate import Reading
from memtui.store.formats.discovery import FileKind, Original
from memtui.store.formats.generated import Authored
from memtui.store.repo import pathname


def settled(
    readings: Mapping[Original, Reading],
    found: Sequence[Original],
    has: Callable[[str], bool],
    text_of: Callable[[str], str],
) -> dict[Original, Reading]:
    """Return the readings with their final hosts, and less generated files' copies of the others.

    A file is also for the hosts of each file that includes it, and of each link to it in `found`.
    """
    hosts = _hosts(readings, found, lambda p: has(p) and not managed_block.is_all_of(text_of(p)))
    result = {}
    for original, reading in readings.items():
        candidates = reading.candidates
        if (wanted := hosts.get(original.path, ())) != discovery.hosts_of(original, has):
            candidates = [candidate.for_hosts(wanted) for candidate in candidates]
        result[original] = reading._replace(candidates=candidates)
    if copies := {original: own for original, own in result.items() if own.is_generated}:
        written = (own for own in result.values() if not own.is_generated)
        authored = Authored(candidate for own in written for candidate in own.candidates)
        for original, own in copies.items():
            result[original] = own._replace(candidates=authored.less_copies(own.candidates))
    return result


def _hosts(
    readings: Mapping[Original, Reading], found: Sequence[Original], has: Callable[[str], bool]
) -> dict[str, tuple[str, ...]]:
    """The hosts of each file by its path. One that is only ever included has none of its own."""
    originals = {original.path: original for original in (*found, *readings)}
    leads_to = {original.path: [*reading.includes] for original, reading in readings.items()}
    for link in found:
        if link.same_as:
            leads_to.setdefault(link.path, []).append(link.same_as)
    hosts = {
        path: discovery.hosts_of(original, has)
        for path, original in originals.items()
        if original.kind != FileKind.INCLUDED
    }
    waiting = list(hosts)
    while waiting:
        path = waiting.pop()
        for other in leads_to.get(path, ()):
            # A package's CLAUDE.md that includes the root's file speaks for that package alone.
            if other in originals and pathname.within(
                originals[other].scope, originals[path].scope
            ):
                wider = audience.union([hosts[path], hosts.get(other, hosts[path])])
                if wider != hosts.get(other):
                    hosts[other] = wider
                    waiting.append(other)
    return hosts
