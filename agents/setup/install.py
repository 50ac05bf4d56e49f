"""Plans and applies the edits that add memtui's hooks and MCP server to hosts, or remove them."""

import json
import os
import shutil
from collections.abc import Callable, Sequence
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

from memtui.agents import hosts
from memtui.agents.hosts.host import Host
from memtui.agents.setup import host_settings
from memtui.store.debug import tolerating
from memtui.store.errors import GitError, Refusal, explain
from memtui.store.formats import host_homes
from memtui.store.repo import git, layout
from memtui.store.repo.repository import Repository
from memtui.store.storage import transaction
from memtui.store.storage.edits import Edits, from_json, to_json

_BACKUPS = f"{layout.PRIVATE}/installed.json"
_EXCLUDE = ".git/info/exclude"


def in_use(repository: Repository) -> list[str]:
    """The hosts that the repository has files for, or whose program is on PATH."""
    return [
        name
        for name in hosts.NAMES
        if shutil.which(name)
        or any(os.path.exists(repository.locate(sign)) for sign in hosts.by_name(name).signs)
    ]


def installed(repository: Repository, *, user: bool = False) -> list[str]:
    def has_hooks(host: Host) -> bool:
        # One host's settings that cannot be read must not stand in the way of the others.
        with tolerating(Refusal, OSError):
            data = transaction.current(repository, _real(repository, hooks_file(host, user)))
            return host.is_named_in(data or b"")
        return False

    return [name for name in hosts.NAMES if has_hooks(hosts.by_name(name))]


def server_of(repository: Repository, host: Host) -> str:
    """The URL of the HTTP server that the host is pointed at, or "" if there is none."""
    (section,) = host.mcp_settings()
    with tolerating(OSError, *host_settings.UNREADABLE):  # `plan` says what is wrong with the file.
        data = transaction.current(repository, _real(repository, host.mcp_file))
        return host_settings.server_url(host.mcp_file, data, section)
    return ""


def hooks_file(host: Host, user: bool) -> str:
    return os.path.realpath(host.user_hooks_file()) if user else host.hooks_file


def unshared(repository: Repository, names: Sequence[str]) -> str:
    """A line about the settings that teammates need and git ignores, if there are any."""
    chosen = map(hosts.by_name, names)
    needed = dict.fromkeys(file for host in chosen for file in (host.hooks_file, host.mcp_file))
    inside = (file for file in needed if repository.contains(repository.locate(file)))
    try:
        ignored = [file for file in inside if git.is_ignored(repository, _real(repository, file))]
    except GitError as error:
        return f"Cannot tell whether teammates get these settings: {explain(error)}."
    if not ignored:
        return ""
    return f"Git ignores {', '.join(ignored)}, so each teammate has to run `memtui install`."


def not_private(repository: Repository, names: Sequence[str]) -> str:
    """A line about the settings that are meant for one clone and that git tracks, if any are."""
    private = filter(None, (hosts.by_name(name).private_hooks_file for name in names))
    with tolerating(GitError):  # `unshared` says so.
        if tracked := git.tracked(repository) & {_real(repository, file) for file in private}:
            return (
                f"Git tracks {', '.join(sorted(tracked))}, which is meant for one clone. It got "
                "only the team's hooks: commit it too, or untrack it with `git rm --cached`."
            )
    return ""


def plan(
    repository: Repository,
    names: Sequence[str],
    *,
    remove: bool,
    user: bool = False,
    server: str = "",
) -> Edits:
    """Plan the edits. Without the URL of a `server`, a host that has one keeps it."""
    edits: Edits = {}

    def change(name: str, make: Callable[[bytes | None], bytes | None]) -> None:
        name = _real(repository, name)
        try:
            before = transaction.current(repository, name)
        except NotADirectoryError:
            if remove:
                return
            file = next(filter(os.path.isfile, Path(repository.locate(name)).parents))
            raise Refusal(
                f"{repository.shown(str(file))} is a file, but {name} needs a folder there. "
                "Delete or rename the file, and install again"
            ) from None
        try:
            edits[name] = (before, make(edits[name][1] if name in edits else before))
        except host_settings.UNREADABLE as error:
            raise Refusal(f"{name} cannot be read ({error}); mend it first") from None

    def merge(name: str, settings: dict[str, Any]) -> None:
        change(name, lambda data: host_settings.merged(name, data, settings, remove=remove))

    staying = {hosts.by_name(name).mcp_file for name in installed(repository) if name not in names}
    for host in map(hosts.by_name, names):
        if host.plugin:
            change(hooks_file(host, user), partial(_plugin, host, remove))
        else:
            merge(hooks_file(host, user), host.hook_settings())
        if not user and not (remove and host.mcp_file in staying):
            if server:
                (section,) = host.mcp_settings()
                merge(host.mcp_file, {section: {"memtui": host.http_entry(server)}})
            elif remove or not server_of(repository, host):
                merge(host.mcp_file, host.mcp_settings())
        if host.private_hooks_file and not user:
            merge(host.private_hooks_file, host.hook_settings())
            if not remove:
                change(_EXCLUDE, partial(_excluding, _real(repository, host.private_hooks_file)))
    if remove:
        _restore_untouched(repository, edits)
    return {name: pair for name, pair in edits.items() if pair[0] != pair[1]}


def obstacles(
    repository: Repository, names: Sequence[str], *, user: bool, server: str
) -> dict[str, str]:
    """Return, by host, why it cannot be installed. The others can be without it."""
    found = {}
    for name in names:
        try:
            plan(repository, [name], remove=False, user=user, server=server)
        except (Refusal, OSError) as error:
            found[name] = explain(error)
    return found


def with_hooks(host: Host, data: bytes | None) -> bytes | None:
    """Return the bytes of a host's file of hooks, once memtui's are in it."""
    if host.plugin:
        return _plugin(host, False, data)
    return host_settings.merged(host.hooks_file, data, host.hook_settings(), remove=False)


def _plugin(host: Host, remove: bool, data: bytes | None) -> bytes | None:
    if remove:
        return None
    ours = files(hosts).joinpath(host.plugin).read_bytes()
    # Git may have checked either file out with Windows line ends.
    return data if data and data.splitlines() == ours.splitlines() else ours


def _restore_untouched(repository: Repository, edits: Edits) -> None:
    """Change `edits` so that files untouched since the install get their exact old bytes back."""
    for name, (original, as_installed) in _backups(repository).items():
        if name in edits:
            now, planned = edits[name]
            if now == as_installed and not _has_ours(planned):
                edits[name] = (now, original)


def _has_ours(data: bytes | None) -> bool:
    return data is not None and b"memtui" in data


def apply(repository: Repository, edits: Edits) -> None:
    with transaction.locked(repository):
        transaction.require_unchanged(repository, edits)
        backups = _backups(repository)
        for name, (before, after) in edits.items():
            first, last = backups.pop(name, (before, before))
            if _has_ours(after) and last == before and not _has_ours(first):
                backups[name] = (first, after)
        saved = json.dumps(to_json(backups)).encode()
        record = (transaction.current(repository, _BACKUPS), saved)
        transaction.apply(repository, transaction.Plan(edits | {_BACKUPS: record}, {}))
    for name, (_, after) in edits.items():
        if after is None:
            _remove_empty(os.path.dirname(repository.locate(name)))


def _remove_empty(folder: str) -> None:
    """Remove the folder and those above it while they are empty, but none that a person named."""
    chosen = host_homes.chosen()
    while folder not in chosen and os.path.isdir(folder) and not os.listdir(folder):
        os.rmdir(folder)
        folder = os.path.dirname(folder)


def _real(repository: Repository, name: str) -> str:
    """Return the path that a settings file's link leads to, refusing one outside the repository.

    Writing there keeps the link a link.
    """
    if os.path.isabs(name) or name == _EXCLUDE:
        return name
    if not repository.contains(repository.locate(name)):
        raise Refusal(f"{name} is a link that leads out of the repository")
    return repository.resolve(repository.locate(name)).path


def _backups(repository: Repository) -> Edits:
    try:
        saved = transaction.current(repository, _BACKUPS) or b"{}"
        return dict(from_json(json.loads(saved)))
    except ValueError:
        return {}


def _excluding(name: str, data: bytes | None) -> bytes:
    data = data or b""
    line = f"/{name}\n".encode()
    if line in data:
        return data
    if data and not data.endswith(b"\n"):
        data += b"\n"
    return data + line
