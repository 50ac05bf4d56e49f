"""Works out what a host has loaded from its own files, so that hooks need not send it again."""

import os
from collections.abc import Iterable, Iterator, Sequence

from memtui.agents.hosts.host import Host
from memtui.store.formats import host_text
from memtui.store.repo import pathname
from memtui.store.repo.repository import Repository

_MOST_RULE_FILES = 200


def at_start(host: Host, repository: Repository, launched_in: str) -> host_text.Said:
    """Return what the host loads as it starts.

    That is the files from the root down to `launched_in`, and the rules that always apply.
    """
    paths = [
        *_own_files(host, repository, launched_in, pathname.ancestors(launched_in)),
        *host.reads.at_root,
    ]
    text = _text(host, repository, paths).encode()[: host.reads.most_bytes].decode(errors="ignore")
    always = (
        rule for rule in _rule_texts(host, repository, [""]) if not _is_conditional(rule, host)
    )
    return host_text.Said("\n".join([text, *always]))


def on_touch(host: Host, repository: Repository, launched_in: str, folder: str) -> host_text.Said:
    """Return what the host loads once a file in the folder has been touched."""
    scopes = pathname.ancestors(folder)
    text = _text(host, repository, _own_files(host, repository, launched_in, scopes[1:]))
    scoped = (rule for rule in _rule_texts(host, repository, scopes) if _has_globs(rule))
    return host_text.Said("\n".join([text, *scoped]))


def _own_files(
    host: Host, repository: Repository, launched_in: str, folders: Sequence[str]
) -> Iterator[str]:
    displaced = {
        name
        for name, others in host.reads.displaced_by.items()
        if _any_on_the_way(repository.locate(launched_in), others)
    }
    for folder in folders:
        for names in host.reads.nested:
            paths = (pathname.join(folder, name) for name in names if name not in displaced)
            yield from [path for path in paths if os.path.isfile(repository.locate(path))][:1]


def _any_on_the_way(folder: str, names: Sequence[str]) -> bool:
    """Whether one of these files is in the folder or above it, even outside the repository."""
    if any(os.path.isfile(os.path.join(folder, name)) for name in names):
        return True
    return (above := os.path.dirname(folder)) != folder and _any_on_the_way(above, names)


def _text(host: Host, repository: Repository, paths: Iterable[str]) -> str:
    texts: dict[str, str] = {}
    for path in paths:
        texts |= host_text.loaded(repository, path, follow=host.reads.follows_includes)
    return "\n".join(texts.values())


def _rule_texts(host: Host, repository: Repository, scopes: Sequence[str]) -> Iterator[str]:
    """Yield the text of the team's own rule files, and of those synced for these scopes."""
    for folder in host.reads.rule_folders:
        top = repository.locate(folder)
        if not (os.path.isdir(top) and repository.contains(top)):
            continue
        paths = [os.path.join(at, name) for at, _, names in os.walk(top) for name in names]
        synced = [path for path in paths if "/memtui-" in path[len(top) :]]
        if synced:
            prefixes = tuple(f"{top}/{host_text.rule_prefix(scope)}" for scope in scopes)
            paths = [*{*paths} - {*synced}, *(path for path in synced if path.startswith(prefixes))]
        for path in paths[:_MOST_RULE_FILES]:
            yield from host_text.loaded(repository, path, follow=False).values()


def _head(rule: str) -> list[str]:
    """The lines of a rule file's front matter, in lower case and without spaces."""
    from memtui.store.text import front_matter

    block = front_matter.of_other_tool(rule.replace("\r\n", "\n"))
    return (block.head if block else "").lower().replace(" ", "").split("\n")


def _has_globs(rule: str) -> bool:
    lines = _head(rule)
    return any(
        line.startswith(("paths:", "globs:", "applyto:"))
        and (line[-1] != ":" or following.startswith("-"))
        for line, following in zip(lines, [*lines[1:], ""], strict=True)
    )


def _is_conditional(rule: str, host: Host) -> bool:
    return "alwaysapply:true" not in _head(rule) and (
        _has_globs(rule) or not host.reads.loads_plain_rules
    )
