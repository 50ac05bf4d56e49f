"""The names of memtui's files and folders: `/`-separated, from the repository's root."""

import os
import sys

MEMORY = ".memory"
CONFIG = f"{MEMORY}/config.toml"
EVALS = f"{MEMORY}/evals.toml"
SCOPES = f"{MEMORY}/scopes"
SHARED = f"{MEMORY}/proposals"
DECLINED = f"{MEMORY}/rejected"
"""The committed proposals that were rejected, each with the reason."""
SOURCES = f"{MEMORY}/sources"
PIN = "pin.toml"
LOG = f"{MEMORY}/log"
ARCHIVE = ".archive"
KEEP = ".keep"
MAX_PATH = 1024
"""The most characters in a path. Work on one can grow with the square of its length."""

# `Repository.locate` maps this prefix to git's common folder, which worktrees share.
PRIVATE = ".git/memtui"
INBOX = f"{PRIVATE}/inbox"
REJECTED = f"{PRIVATE}/rejected"
APPROVED = f"{PRIVATE}/approved"
SET_ASIDE = f"{PRIVATE}/set-aside"
SESSIONS = f"{PRIVATE}/sessions"
COUNTED = f"{SESSIONS}/counted"
UNDO_STEPS = f"{PRIVATE}/journal"
PENDING = f"{PRIVATE}/pending.json"
MINE = f"{PRIVATE}/mine"
MY_LOG = f"{PRIVATE}/mine.jsonl"
DISMISSED = f"{PRIVATE}/dismissed"

SECTIONS = f"{PRIVATE}/sections.json"
DOCUMENTS = ":documents"
"""Stands for a folder wherever entries are kept by folder. It holds every section read in place."""

DATA_VARIABLE = "MEMTUI_DATA_HOME"
"""Moves `user_folder`, for an agent that must not find the person's own entries."""

PROPOSAL_FOLDERS = (SHARED, INBOX, REJECTED, DECLINED, APPROVED, SET_ASIDE)


def user_folder() -> str:
    """The whole path of the folder for what a person keeps for every repository.

    It is the one that platformdirs would name, which a hook has no time to import.
    """
    usual = "LOCALAPPDATA" if os.name == "nt" else "XDG_DATA_HOME"
    data = os.environ.get(DATA_VARIABLE) or os.environ.get(usual, "")
    if not os.path.isabs(data):
        is_mac = sys.platform == "darwin"
        data = os.path.expanduser("~/Library/Application Support" if is_mac else "~/.local/share")
    return os.path.abspath(os.path.join(data, "memtui")).replace(os.sep, "/")


def is_in_user_folder(path: str) -> bool:
    return os.path.normcase(os.path.normpath(path) + "/").startswith(
        os.path.normcase(user_folder() + "/")
    )


def is_private(name: str) -> bool:
    """Whether a name is out of git's reach: in git's own folder, or given by its whole path."""
    return name.startswith(".git/") or os.path.isabs(name)


def is_archive(folder: str) -> bool:
    return f"/{ARCHIVE}/" in folder + "/"


def is_entry_name(name: str) -> bool:
    name = name.lower()
    return name.endswith(".md") and name not in ("readme.md", "index.md", "log.md")
