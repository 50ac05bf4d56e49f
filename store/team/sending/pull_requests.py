"""Finds the link, or failing that the command, that opens a pull request for a pushed branch."""

import re
import shlex
from urllib.parse import quote, unquote, urlencode, urlsplit

from memtui.store.repo import git
from memtui.store.repo.repository import Repository
from memtui.store.repo.unattended import without_credentials
from memtui.store.team.publishing import Base

_PRINTED = re.compile(r"(?m)^remote:.*?(https?://[!-~]+)")
_EXISTING = re.compile(r"/(?:pulls?|merge_requests|pull-requests|pullrequest)/\d+")
_SCP = re.compile(r"(?:[^/@]*@)?(?P<host>[^/:@]{2,}):(?!//)(?P<path>.*)")
# Hosts that take ssh on port 443, and the usual alias for a second account.
_FOR_SSH = re.compile(r"(?:(?:alt)?ssh\.)?(github\.com|gitlab\.com|bitbucket\.org)(?:[-_].*)?")


def opener(repository: Repository, base: Base, branch: str, said: str) -> str:
    """Return the link that the remote `said`, or one made from its address, or else a command."""
    for url in _PRINTED.findall(said):
        if branch in unquote(url) or _EXISTING.search(url):
            return without_credentials(url)
    pushed_to = git.run(repository, "remote", "get-url", "--push", "--", base.remote)
    as_written = git.ask(repository, "config", f"remote.{base.remote}.url") or ""
    start, end = f"{base.remote}/{base.branch}", f"{base.remote}/{branch}:{branch}"
    return (
        link(pushed_to, branch, base.branch)
        or link(as_written, branch, base.branch)
        or shlex.join(["git", "request-pull", start, base.remote, end])
    )


def link(url: str, branch: str, into: str) -> str:
    """Return the page that starts a pull request, or "" if the address names no known forge."""
    site, path = _on_the_web(url)
    host = site.partition("://")[2].partition(":")[0]
    words, parts = set(re.split(r"[.-]", host)), path.split("/")
    page, compared = f"{site}/{path}", f"{quote(into)}...{quote(branch)}"
    if "." not in host or len(parts) < 2:
        return ""
    if host.endswith(("dev.azure.com", ".visualstudio.com")) or "_git" in parts:
        if parts[0] == "v3" and len(parts) == 4:
            page = f"https://dev.azure.com/{parts[1]}/{parts[2]}/_git/{parts[3]}"
        return f"{page}/pullrequestcreate?{urlencode({'sourceRef': branch, 'targetRef': into})}"
    if "github" in words or host.endswith(".ghe.com"):
        return f"{page}/compare/{compared}?expand=1"
    if "gitlab" in words:
        ends = {"merge_request[source_branch]": branch, "merge_request[target_branch]": into}
        return f"{page}/-/merge_requests/new?{urlencode(ends)}"
    if words & {"gitea", "forgejo", "codeberg"}:
        return f"{page}/compare/{compared}"
    if host == "bitbucket.org":
        return f"{page}/pull-requests/new?{urlencode({'source': branch, 'dest': into})}"
    if "bitbucket" in words:
        *context, project, name = parts
        owner = f"users/{project[1:]}" if project[:1] == "~" else f"projects/{project.upper()}"
        page = "/".join([site, *context[:-1], owner, "repos", name])
        ends = {"sourceBranch": f"refs/heads/{branch}", "targetBranch": f"refs/heads/{into}"}
        return f"{page}/pull-requests?create&{urlencode(ends)}"
    return ""


def _on_the_web(url: str) -> tuple[str, str]:
    """Return a remote's site and path, without a user, a password or a query."""
    if found := _SCP.fullmatch(url):
        url = f"ssh://{found['host']}/{found['path']}"
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", f":{parts.port}" if parts.port else ""
    except ValueError:
        return "", ""
    if found := _FOR_SSH.fullmatch(host):
        host = found[1]
    site = f"{parts.scheme}://{host}{port}" if parts.scheme[:4] == "http" else f"https://{host}"
    return site, quote(unquote(parts.path.strip("/").removesuffix(".git")), "/~")
