"""Works out what a host loaded by itself in a past session, from the table that hooks use.

`hooks/already_loaded.py` does the same for the files on disk, and a test holds the two together.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from memtui.agents.impact.captured import Doings
from memtui.agents.impact.past import Past
from memtui.store.formats import host_files, host_text, rule_reach
from memtui.store.formats.host_files import READS
from memtui.store.formats.rule_reach import RuleReach
from memtui.store.repo import pathname

_MOST_HOPS = 4
_WHOLE = 1 << 30


class HostLoads:
    def __init__(self, past: Past) -> None:
        self._past = past
        self._at_start, self._on_touch = cache(self.at_start), cache(self.on_touch)
        self._rules, self._own = cache(self._read_rules), cache(self._own_files)
        self._with_includes = cache(self._follow)
        self._reach = cache(rule_reach.of)

    def of(self, doings: Doings, *, with_opening: bool) -> Iterator[tuple[str, int, str]]:
        """Yield each file that the session's host loaded, the bytes that it took in, and when."""
        host, folder, era = doings.host, doings.folder, self._past.era
        seen = dict(self._at_start(host, folder, era(doings.started)))
        if with_opening:
            yield from ((path, taken, doings.started) for path, taken in seen.items())
        for touched, at in doings.opened.items() if READS[host].nested_after else ():
            for path in self._on_touch(host, folder, touched, era(at)):
                if path not in seen:
                    seen[path] = _WHOLE
                    yield path, _WHOLE, at

    def at_start(self, host: str, folder: str, at: str) -> list[tuple[str, int]]:
        own = (path for f in pathname.ancestors(folder) for path in self._own(host, folder, f, at))
        rules = (path for path, reach in self._rules(host, at) if reach.is_always)
        found, room = [], READS[host].most_bytes
        for path in self._with_includes(host, folder, (*own, *READS[host].at_root, *rules), at):
            found.append((path, min(self._past.reading(_size, path, at), room)))
            room -= found[-1][1]
        return found

    def on_touch(self, host: str, folder: str, path: str, at: str) -> list[str]:
        if not pathname.within(path, folder):
            return []
        below = pathname.ancestors(pathname.parent(path))[len(pathname.ancestors(folder)) :]
        paths = [own for scope in below for own in self._own(host, folder, scope, at)]
        if not folder:
            paths += [rule for rule, reach in self._rules(host, at) if reach.matches(path)]
        return self._with_includes(host, folder, tuple(paths), at)

    def _own_files(self, host: str, started_in: str, folder: str, at: str) -> list[str]:
        def existing(folders: Sequence[str], names: Iterable[str]) -> list[str]:
            paths = (pathname.join(folder, name) for name in names for folder in folders)
            return [path for path in paths if self._past.version(path, at)[1]]

        reads, above = READS[host], pathname.ancestors(started_in)
        found = []
        for group in reads.nested:
            names = (n for n in group if not existing(above, reads.displaced_by.get(n, ())))
            found += existing([folder], names)[:1]
        return found

    def _read_rules(self, host: str, at: str) -> list[tuple[str, RuleReach]]:
        return [
            (path, self._reach(folder, self._past.text(real, at)))
            for folder in READS[host].rule_folders
            for path in self._past.loadable
            if path.startswith(f"{folder}/") and path.endswith(host_files.RULE_SUFFIX[folder])
            if (real := self._past.real(path, at))
        ]

    def _follow(self, host: str, folder: str, paths: Iterable[str], at: str) -> list[str]:
        found: list[str] = []
        waiting = [(path, 0) for path in paths]
        for path, hops in waiting:
            if not (real := self._past.real(path, at)) or real in found:
                continue
            found.append(real)
            if 0 < hops < _MOST_HOPS or (not hops and path.endswith(READS[host].includes_in)):
                named = self._past.reading(_includes, path, at, of=real)
                waiting += [(name, hops + 1) for name in named if pathname.within(name, folder)]
        return found


def _size(_path: str, data: bytes) -> int:
    return len(data)


def _includes(path: str, data: bytes) -> list[str]:
    return host_text.sure_includes(path, host_text.as_read(data))
