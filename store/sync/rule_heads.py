"""Makes the front matter of the rule files that sync writes."""

import json

from memtui.store.repo import globs, pathname
from memtui.store.repo.place import Place


def globs_of(place: Place) -> list[str]:
    """Turn a place into globs from the root.

    Negated globs are left out; the label that each synced entry carries states them.
    """
    base = globs.escape(place.scope)
    found = []
    for glob in (glob for glob in place.match if not glob.startswith("!")):
        whole = pathname.join(base, ("" if "/" in glob.rstrip("/") else "**/") + glob.strip("/"))
        is_named_folder = globs.literal(glob) and "." not in pathname.name_of(whole)
        if not glob.endswith("/"):
            found.append(whole)
        if glob.endswith("/") or is_named_folder:
            found.append(f"{whole}/**")
    return found or [pathname.join(base, "**")]


def head(style: str, place: Place) -> str:
    """The front matter that makes a host load a file for this place."""
    patterns, everywhere = globs_of(place), place == Place()
    if style == "claude-rules":
        lines = [] if everywhere else ["paths:", *(f"  - {_quoted(glob)}" for glob in patterns)]
    elif style == "cursor":  # Cursor takes quotes for part of the glob.
        lines = [] if everywhere else [f"globs: {','.join(patterns)}"]
        lines.append(f"alwaysApply: {str(everywhere).lower()}")
    else:
        lines = [f"applyTo: {_quoted(','.join(patterns))}"]
    return "\n".join(["---", *lines, "---\n"]) if lines else ""


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
