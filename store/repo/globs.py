"""Matches paths against an entry's `match`: gitignore-style globs, compared a segment at a time.

Going by segments answers both questions a slice asks (does this file match, and could anything
beneath this folder) in time linear in the path, whatever the glob.
"""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache


def escape(path: str) -> str:
    """Escape a path's wildcard characters, so that as a glob it matches only itself."""
    return re.sub(r"([\\*?\[\]]| $)", r"\\\1", path)


def literal(glob: str) -> str | None:
    """The path that a glob spells, or None if it has wildcards."""
    if "\\" not in glob:
        return None if "*" in glob or "?" in glob or "[" in glob else glob
    if re.search(r"[*?\[]", re.sub(r"\\.", "", glob)):
        return None
    return re.sub(r"\\(.)", r"\1", glob)


def fits(globs: Sequence[str], path: str, *, is_folder: bool = False) -> bool:
    """Whether the globs match the file, or could match something beneath the folder.

    The last glob that matches wins. No globs, or only negated ones, start from "everything".
    """
    segments = path.split("/") if path else []
    verdict = all(glob.startswith("!") for glob in globs)
    for glob in globs:
        covers, could = _compare(glob.removeprefix("!"), segments, is_folder)
        if glob.startswith("!"):
            verdict = verdict and not covers
        else:
            verdict = verdict or covers or (is_folder and could)
    return verdict


def _compare(glob: str, segments: list[str], is_folder: bool) -> tuple[bool, bool]:
    """Whether the glob covers the path whole, and whether a longer path could still match."""
    parts, folders_only = _parts(glob)
    states = {0}
    for depth, segment in enumerate(segments, 1):
        states |= {state + 1 for state in states if parts[state] == "**"}
        states = {
            state if parts[state] == "**" else state + 1
            for state in states
            if _segment_fits(parts[state], segment)
        }
        if len(parts) in states:
            if is_folder or depth < len(segments) or not folders_only:
                return True, True
            states.remove(len(parts))
        if not states:
            return False, False
    takes_all = is_folder and not folders_only and parts[-1] == "*" and len(parts) - 1 in states
    return takes_all, True


@lru_cache(maxsize=4096)
def _parts(glob: str) -> tuple[tuple[str, ...], bool]:
    parts = [] if "/" in glob.rstrip("/") else ["**"]
    for part in glob.split("/"):
        if part not in ("", ".") and not (part == "**" and parts[-1:] == ["**"]):
            parts.append(part)
    if parts[-1:] in ([], ["**"]):  # What is inside, which the first level down already covers.
        parts[-1:] = ["*"]
    return tuple(parts), glob.endswith("/") and glob.strip("./") != ""


def _segment_fits(part: str, segment: str) -> bool:
    if part in ("*", "**"):
        return True
    if (name := literal(part)) is not None:
        return name == segment
    # The commonest cases, answered without the cost of compiling a pattern.
    if part[0] == "*" and (suffix := literal(part[1:])) is not None:
        return segment.endswith(suffix)
    if any(run not in segment for run in part.split("*")) and {*"?[\\"}.isdisjoint(part):
        return False
    return fnmatchcase(segment, re.sub(r"\\(.)|\[\^", _in_fnmatch_spelling, part))


def _in_fnmatch_spelling(found: re.Match[str]) -> str:
    if found[1] is None:
        return "[!"
    return f"[{found[1]}]" if found[1] in "*?[" else found[1]
