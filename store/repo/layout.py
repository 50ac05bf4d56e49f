"""Where everything lives. Names are `/`-separated, from the repository's root."""

from memtui.store.repo import pathname

MEMORY = ".memory"
CONFIG = f"{MEMORY}/config.toml"
SCOPES = f"{MEMORY}/scopes"
SHARED = f"{MEMORY}/proposals"
LOG = f"{MEMORY}/log"
ARCHIVE = ".archive"
KEEP = ".keep"
MAX_PATH = 1024
"""In characters. Work on a path can grow with the square of its length."""

# `Repository.locate` maps this prefix to git's common folder, which worktrees share.
PRIVATE = ".git/memtui"
INBOX = f"{PRIVATE}/inbox"
REJECTED = f"{PRIVATE}/rejected"
APPROVED = f"{PRIVATE}/approved"
SET_ASIDE = f"{PRIVATE}/set-aside"
SESSIONS = f"{PRIVATE}/sessions"
JOURNAL = f"{PRIVATE}/journal"
PENDING = f"{PRIVATE}/pending.json"

PROPOSAL_FOLDERS = {
    SHARED: "proposed",
    INBOX: "proposed",
    REJECTED: "rejected",
    APPROVED: "approved",
    SET_ASIDE: "set-aside",
}


def live_folder(scope: str) -> str:
    return pathname.join(SCOPES, scope)


def archive_folder(scope: str) -> str:
    return f"{live_folder(scope)}/{ARCHIVE}"


def folders_of(scope: str) -> tuple[str, str]:
    return live_folder(scope), archive_folder(scope)


def scope_of(folder: str) -> str:
    """The scope that a folder under `scopes/` serves, its archive included."""
    return pathname.below(folder.partition(f"/{ARCHIVE}/")[0].removesuffix(f"/{ARCHIVE}"), SCOPES)


def is_archive(folder: str) -> bool:
    return f"/{ARCHIVE}/" in folder + "/"


def is_entry_name(name: str) -> bool:
    name = name.lower()
    return name.endswith(".md") and name not in ("readme.md", "index.md", "log.md")
