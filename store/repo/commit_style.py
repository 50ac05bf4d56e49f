"""Words a commit's subject as the repository's other commits are worded."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from memtui.store.debug import tolerating
from memtui.store.repo import git
from memtui.store.repo.repository import Repository
from memtui.store.text.plain import shorten

_RECENT = 40
_MOST_CHARACTERS = 72
_TYPES = ("docs", "chore", "build", "ci", "feat", "fix", "perf", "refactor", "style", "test")
_SHAPES = {
    "conventional": rf"(?P<area>{'|'.join(_TYPES)})(?P<scope>\([^)]*\))?!?: ",
    "area": r"(?P<area>[^\s:]+): ",
    "brackets": r"\[(?P<area>[^\]]+)\] ",
    "shortcode": r":\w+: ",
    "emoji": r"[\u2600-\u27bf\U0001f300-\U0001faff]\ufe0f? ?",
    "plain": "",
}


class Style(NamedTuple):
    """What stands around the words that say what was done."""

    opening: str = "Memory: "
    closing: str = ""
    is_capitalised: bool = False

    def subject(self, done: str) -> str:
        """Make a subject of words such as "add 2 entries"."""
        done = done[:1].upper() + done[1:] if self.is_capitalised else done
        room = _MOST_CHARACTERS - len(self.opening + self.closing)
        return self.opening + shorten(done, room) + self.closing


def of(repository: Repository, commit: str | None) -> Style:
    """Judge the style from commitlint's settings, or else from the subjects up to a commit."""
    listing = ("log", f"-{_RECENT}", "--no-merges", "--format=%s")
    subjects = git.run(repository, *listing, commit, "--").splitlines() if commit else []
    return judged(subjects, _commitlint(repository))


def judged(subjects: Sequence[str], rules: dict[str, Any] | None = None) -> Style:
    """Return the commonest style of these subjects. `rules` are commitlint's, if it is in use."""
    shaped = [_shape(subject) for subject in subjects]
    counted = Counter(shape for shape, _ in shaped).most_common(1)
    shape = "conventional" if rules is not None else counted[0][0] if counted else "plain"
    alike = [found for own, found in shaped if own == shape]
    is_capitalised = _mostly([found.string[found.end() :][:1].isupper() for found in alike])
    if shape == "conventional":
        return _conventional(alike, rules, is_capitalised)
    if shape in ("shortcode", "emoji"):
        return Style(":memo: " if shape == "shortcode" else "📝 ", " (memory)", is_capitalised)
    if shape == "plain":
        return Style("memory: ") if _mostly([f.string[:1].islower() for f in alike]) else Style()
    area = "Memory" if _mostly([found["area"][0].isupper() for found in alike]) else "memory"
    return Style(f"[{area}] " if shape == "brackets" else f"{area}: ", "", is_capitalised)


def _shape(subject: str) -> tuple[str, re.Match[str]]:
    return next((s, found) for s, start in _SHAPES.items() if (found := re.match(start, subject)))


def _mostly(votes: Sequence[bool]) -> bool:
    return sum(votes) * 2 > len(votes)


def _conventional(
    alike: Sequence[re.Match[str]], rules: dict[str, Any] | None, is_capitalised: bool
) -> Style:
    types, scopes = (_allowed(rules or {}, name) for name in ("type-enum", "scope-enum"))
    used = {found["area"] for found in alike}
    fitting = [type for type in _TYPES[:2] if not types or type in types] or types
    type = next((type for type in fitting if type in used), fitting[0])
    is_scoped = _mostly([bool(found["scope"]) for found in alike])
    is_scoped = is_scoped or "scope-empty" in (rules or {})
    scope = next((s for s in ("memory", "docs") if not scopes or s in scopes), "")
    if not (is_scoped and scope) or (rules or {}).get("unread"):
        return Style(f"{type}: ", " (memory)", is_capitalised)
    return Style(f"{type}({scope}): ", " (memory)" * (scope != "memory"), is_capitalised)


def _allowed(rules: dict[str, Any], name: str) -> list[str]:
    match rules.get(name):
        case [2, "always", [*values]]:
            return [*map(str, values)]
    return []


def _commitlint(repository: Repository) -> dict[str, Any] | None:
    """Return commitlint's rules, or None if it is not set up. A script's are left `unread`."""
    for name in sorted(os.listdir(repository.root)):
        is_own = name.startswith((".commitlintrc", "commitlint.config."))
        if not (is_own or name == "package.json"):
            continue
        with tolerating(OSError), open(repository.locate(name), errors="replace") as file:
            text = file.read(1 << 20)
            if is_own or '"commitlint"' in text:
                settings = _parsed(text) if is_own else _parsed(text).get("commitlint")
                if isinstance(settings, dict):
                    rules = settings.get("rules")
                    return rules if isinstance(rules, dict) else {"unread": "scope-enum" in text}
    return None


def _parsed(text: str) -> dict[str, Any]:
    import yaml

    with tolerating(yaml.YAMLError, RecursionError):
        if isinstance(parsed := yaml.safe_load(text.expandtabs(2)), dict):  # JSON is YAML too.
            return parsed
    return {}
