"""Works out which files a host has surely loaded, in the version that is on disk now.

A file that changed after the host may have read it counts for nothing: twice is better than never.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from zlib import crc32

from memtui.agents.hosts.host import Host
from memtui.store.debug import tolerating
from memtui.store.formats import host_files, host_text
from memtui.store.light import TYPE_CHECKING, NamedTuple
from memtui.store.repo import pathname
from memtui.store.repo.repository import Repository
from memtui.store.storage import cache
from memtui.store.storage.parse_cache import changed_ns

if TYPE_CHECKING:
    from memtui.store.formats.rule_reach import RuleReach

_MOST_RULE_FILES = 200
_MOST_HOPS = 4


class LoadedFile(NamedTuple):
    """One version of a file, and how much of it a host took in."""

    path: str
    changed: int
    size: int
    taken: int

    def is_on_disk(self, repository: Repository) -> bool:
        now = _version(repository, self.path)
        return now is not None and now[:3] == self[:3]


def sees(host: Host, repository: Repository, launched_in: str) -> bool:
    """Whether the host reads this repository's files. Started in a submodule, most stop there."""
    return host.reads.reads_above_root or not repository.inner_repository(launched_in)


def at_start(host: Host, repository: Repository, launched_in: str) -> list[LoadedFile]:
    """Return what the host would load if it started now.

    That is the files from the root down to `launched_in`, and the rules that always apply.
    """
    if not sees(host, repository, launched_in):
        return []
    skipped = displaced(host, repository, launched_in)
    own = _own_files(host, repository, skipped, pathname.ancestors(launched_in))
    rules = (path for path, reach in _rules(host, repository, [""]) if reach.is_always)
    found, room = [], host.reads.most_bytes
    for file in _with_includes(host, repository, launched_in, [*own, *host.reads.at_root, *rules]):
        found.append(file._replace(taken=min(file.size, room)))
        room -= found[-1].taken
    return found


def on_touch(
    host: Host,
    repository: Repository,
    launched_in: str,
    path: str,
    skipped: Sequence[str],
    since: int,
) -> list[LoadedFile]:
    """Return what the host loads when this file is read, less what has changed `since`.

    When it first read each is not known: some hosts keep rules from their start, and a person can
    trigger a file by naming a path. So only a file that stood all along is sure.
    """
    if not pathname.within(path, launched_in):  # It looks no further than where it started.
        return []
    scopes = pathname.ancestors(pathname.parent(path))
    skipped = [*skipped, *displaced(host, repository, launched_in)]
    paths = [*_own_files(host, repository, skipped, scopes[len(pathname.ancestors(launched_in)) :])]
    if not launched_in:  # From a subfolder, hosts differ in where a rule's globs start.
        paths += [rule for rule, reach in _rules(host, repository, scopes) if reach.matches(path)]
        for above in scopes[1:] if host.reads.has_nested_rules else ():
            nested, below = _rules(host, repository, [], above), pathname.below(path, above)
            paths += [rule for rule, reach in nested if reach.is_always or reach.matches(below)]
    return _with_includes(host, repository, launched_in, paths, since)


def displaced(host: Host, repository: Repository, launched_in: str) -> list[str]:
    """Return the names of the files that the host ignores, because of others that it finds."""
    folders = [os.path.normpath(repository.locate(launched_in))]
    while (above := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(above)
    # The user's own file is no project's, even where the project lies in their home.
    homes = (os.path.expanduser("~/.claude"), os.environ.get("CLAUDE_CONFIG_DIR"))
    personal = [os.path.join(os.path.realpath(home), host_files.CLAUDE) for home in homes if home]
    return [
        name
        for name, others in host.reads.displaced_by.items()
        if any(
            os.path.isfile(path) and path not in personal
            for folder in folders
            for path in (os.path.join(folder, *other.split("/")) for other in others)
        )
    ]


def _own_files(
    host: Host, repository: Repository, skipped: Sequence[str], folders: Sequence[str]
) -> Iterator[str]:
    for folder in folders:
        for names in host.reads.nested:
            on_disk = repository.spellings(folder)[0]
            paths = (pathname.join(on_disk, name) for name in names if name not in skipped)
            yield from [path for path in paths if os.path.isfile(repository.locate(path))][:1]


def _with_includes(
    host: Host, repository: Repository, launched_in: str, paths: Iterable[str], since: int = 0
) -> list[LoadedFile]:
    found: dict[str, LoadedFile] = {}
    waiting = [(path, 0) for path in paths]
    for path, hops in waiting:
        file = _version(repository, path)
        if path in found or not file or 0 < since <= file.changed:
            continue
        found[path] = file
        if 0 < hops < _MOST_HOPS or (not hops and path.endswith(host.reads.includes_in)):
            # One outside the folder where the host started waits for a person's consent.
            named = host_text.sure_includes(path, _text(repository, path))
            waiting += [(name, hops + 1) for name in named if pathname.within(name, launched_in)]
    return list(found.values())


def _version(repository: Repository, path: str) -> LoadedFile | None:
    on_disk = repository.locate(path)
    with tolerating(OSError, ValueError):
        if os.path.isfile(on_disk) and repository.contains(on_disk):
            stat = os.stat(on_disk)
            changed = max(changed_ns(stat), changed_ns(os.lstat(on_disk)))
            return LoadedFile(path, changed, stat.st_size, stat.st_size)
    return None


def _text(repository: Repository, path: str) -> str:
    with tolerating(OSError):
        return host_text.text_of(repository, path)
    return ""


def _rules(
    host: Host, repository: Repository, scopes: Sequence[str], above: str = ""
) -> Iterator[tuple[str, "RuleReach"]]:
    """Yield the team's own rule files and those synced for these scopes, each with its reach."""
    for folder in host.reads.rule_folders:
        top = repository.locate(pathname.join(above, folder))
        if not (os.path.isdir(top) and repository.contains(top)):
            continue
        prefixes = tuple(map(host_text.rule_prefix, scopes))
        paths = [
            repository.shown(os.path.join(at, name))
            for at, _, names in os.walk(top)
            for name in sorted(names)
            if name.endswith(host_files.RULE_SUFFIX[folder])
            if name.startswith(prefixes) or not name.startswith("memtui-")
        ]
        texts = {path: _text(repository, path) for path in paths[:_MOST_RULE_FILES]}
        yield from _reaches(repository, folder, texts)


def _reaches(
    repository: Repository, folder: str, texts: dict[str, str]
) -> list[tuple[str, "RuleReach"]]:
    """Return each rule file with its reach. That is cached, because YAML is slow to load."""
    from memtui.store.formats import rule_reach

    known: dict[tuple[str, str], tuple[int, Sequence[str], bool]]
    known, new, found = cache.read(repository, "rules") or {}, {}, []
    for path, text in texts.items():
        version, patterns, is_always = known.get((folder, path), (-1, (), False))
        reach = rule_reach.RuleReach(patterns, is_always=is_always)
        if version != (now := crc32(text.encode())):
            reach = rule_reach.of(folder, text)
            new[folder, path] = now, reach.patterns, reach.is_always
        found.append((path, reach))
    if new:
        cache.write(repository, "rules", known | new)
    return found
