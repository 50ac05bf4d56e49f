"""The one table of an entry's keys: their order in a file, and what each is for."""

from enum import Flag, auto


class Role(Flag):
    """The ways in which a key is treated by approval, new versions, sync, export and `--json`."""

    NONE = 0
    PROPOSAL = auto()
    """Only a proposal has it. Approval removes it."""
    INHERITED = auto()
    """A new version keeps it, unless it is given another value."""
    UNSYNCED = auto()
    """A synced block does not show it, so a hand edit there keeps it."""
    EXPORTED = auto()
    """A Markdown export carries it."""
    REPORTED = auto()
    """`--json` has it, if it is set."""
    EXACT = auto()
    """It holds ids, paths or patterns, which are never redacted."""


_KEPT = Role.INHERITED | Role.UNSYNCED | Role.EXPORTED | Role.REPORTED
_PUBLIC = Role.EXPORTED | Role.REPORTED
_ROLES = {
    "id": _PUBLIC | Role.EXACT,
    "origin": Role.PROPOSAL | Role.EXACT,
    "action": Role.PROPOSAL,
    "target": Role.PROPOSAL | Role.EXACT,
    "scope": Role.PROPOSAL | _PUBLIC | Role.EXACT,
    "branch": Role.PROPOSAL | Role.REPORTED | Role.EXACT,
    "status": Role.NONE,
    "type": _KEPT,
    "title": Role.EXPORTED,
    "tags": _KEPT,
    "match": _PUBLIC | Role.EXACT,
    "when": _KEPT,
    "agents": _KEPT,
    "priority": _KEPT,
    "forbid": _KEPT | Role.EXACT,
    "enforce": _KEPT & ~Role.REPORTED,
    "why": _PUBLIC,
    "ruled_out": _PUBLIC,
    "supersedes": Role.REPORTED | Role.EXACT,
    "part": Role.EXACT,
    "related": Role.UNSYNCED | _PUBLIC | Role.EXACT,
    "based_on": Role.PROPOSAL | Role.EXACT,
    "sources": Role.REPORTED,
    "generated": _PUBLIC,
    "verified": Role.REPORTED,
    "rejected": Role.PROPOSAL | Role.REPORTED,
    "stale_after": Role.UNSYNCED | _PUBLIC,
    "kept_secrets": Role.EXACT,
    "events": Role.PROPOSAL,
}

ALL = tuple(_ROLES)


def having(role: Role) -> tuple[str, ...]:
    """The keys with this role, in the order of a file."""
    return tuple(key for key, roles in _ROLES.items() if role in roles)
