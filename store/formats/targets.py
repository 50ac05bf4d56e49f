"""The files that `sync` can keep, and which entries belong in each."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from memtui.store import front_matter, layout, slice_text, titles
from memtui.store.entry import Entry, digest
from memtui.store.errors import Refusal
from memtui.store.formats import blocks, native, rule_files
from memtui.store.formats.discovery import Original
from memtui.store.places import Place
from memtui.store.repository import Repository
from memtui.store.text import fold

NESTED = {"agents": "AGENTS.md", "claude": "CLAUDE.md", "gemini": "GEMINI.md"}
RULES = {
    "claude-rules": (".claude/rules", ".md"),
    "cursor": (".cursor/rules", ".mdc"),
    "copilot": (".github/instructions", ".instructions.md"),
}
SKILL_FOLDERS = (".agents/skills", ".claude/skills")
LISTS = {"decisions": ("DECISIONS.md", "decision"), "docs-memory": ("docs/memory/facts.md", "fact")}
FACT_LOG = "docs/memory/memory-log.jsonl"
WRITES = {
    **{name: f"{file} in each scope's folder" for name, file in NESTED.items()},
    **{name: f"{folder}/" for name, (folder, _) in RULES.items()},
    "skills": " and ".join(f"{folder}/" for folder in SKILL_FOLDERS),
    **{name: file for name, (file, _) in LISTS.items()},
}
_OTHER_NAMES = {
    **{file.lower(): name for name, file in NESTED.items()},
    **{folder: name for name, (folder, _) in RULES.items()},
    "codex": "agents",
    "opencode": "agents",
    "decisions.md": "decisions",
    "docs/memory": "docs-memory",
}


class Document(NamedTuple):
    path: str
    entries: Sequence[Entry]
    place: Place = Place()
    """Where something that is added to it by hand would apply."""
    head: str = ""
    """What a new file starts with."""
    preface: str = ""
    style: str = "items"
    """items; rules, whose file says the place; list, of several scopes; or skill."""

    def item(self, entry: Entry) -> blocks.Item:
        if self.style == "skill":
            return blocks.Item.of(entry.id, "", entry.body or entry.title)
        heading = (entry.scope and f"In {entry.scope}/") if self.style == "list" else entry.context
        if self.style == "rules" and not any(glob.startswith("!") for glob in entry.match):
            entry = entry._replace(match=())
        # Staleness comes with the calendar, and would fail `sync --check` with nothing changed.
        text = slice_text.item(
            entry._replace(stale_after=""), entry.type == "skill" or bool(entry.when)
        )
        return blocks.Item.of(entry.id, heading, text)


def known(names: Sequence[str]) -> list[str]:
    """Targets by their own names. `none` stands for no target at all."""
    typed = [name.strip().lower().rstrip("/") for listed in names for name in listed.split(",")]
    found = [_OTHER_NAMES.get(name, name) for name in typed if name != "none"]
    if unknown := [name for name in found if name not in WRITES]:
        raise Refusal(f"{unknown[0]} is no sync target; they are {', '.join(WRITES)} and none")
    return [name for name in WRITES if name in found]


def in_use(originals: Sequence[Original]) -> list[str]:
    """A first choice: for each agent that the team has files for, one kind of file."""
    # Only an instruction file's name tells: `.claude/rules/gemini.md` is a rule about Gemini.
    paths = "\n".join(
        f"/{layout.parent(o.path)}/".lower()
        if o.kind != "instructions" and layout.name_of(o.path).lower() in _OTHER_NAMES
        else f"/{o.path}".lower()
        for o in originals
    )
    signs = {
        "agents": ["/agents.md", "/.clinerules"],
        "claude": ["/claude.md", "/.claude/rules/"],
        "gemini": ["/gemini.md"],
        "cursor": ["/.cursor"],
        "copilot": ["/.github/instructions/", "/copilot-instructions.md"],
        "docs-memory": ["/docs/memory/facts.md"],
    }
    return [name for name, marks in signs.items() if any(m in paths for m in marks)] or ["agents"]


def is_served(original: Original, targets: Sequence[str]) -> bool:
    """Whether the agents that read this file also read what these targets write."""
    readers = {
        "claude": {"claude", "claude-rules"},
        "cursor": {"cursor", "agents"},
        "copilot": {"copilot", "agents", "claude", "claude-rules"},
    }
    return all(readers.get(name, {name}) & set(targets) for name in in_use([original]))


def for_scope(
    repository: Repository, targets: Sequence[str], scope: str, entries: Sequence[Entry]
) -> Iterator[Document]:
    entries = [e for e in entries if e.type != "skill" or "skills" not in targets]
    agents = layout.join(scope, NESTED["agents"])
    agents_real = os.path.realpath(repository.locate(agents))
    for name in (name for name in NESTED if name in targets):
        path = layout.join(scope, NESTED[name])
        document = Document(path, entries, Place(scope))
        loaded = native.loaded(repository, path, follow=True)
        own_text = next(iter(loaded.values()), "")
        with suppress(Refusal):  # Writing the file will say what is wrong with it.
            own_text = blocks.blanked(own_text)
        if (
            name == "claude"
            and not own_text.strip()
            and ("agents" in targets or os.path.isfile(agents_real))
        ):
            # Claude stops reading AGENTS.md once there is a CLAUDE.md, unless that includes it.
            own = () if "agents" in targets else entries
            document = document._replace(entries=own, preface="@AGENTS.md" * bool(entries))
        elif (
            name != "agents"
            and "agents" in targets
            and agents in dict(native.includes(path, own_text)).values()
        ):
            document = document._replace(entries=())
        yield document
    places: dict[Place, list[Entry]] = {}
    for entry in entries:
        places.setdefault(entry.place, []).append(entry)
    for name in (name for name in RULES if name in targets):
        folder, suffix = RULES[name]
        for place, own in places.items():
            narrowed = f"-{digest(repr(place.match).encode())[:4]}" * bool(place.match)
            path = f"{folder}/{native.rule_prefix(scope)}{narrowed}{suffix}"
            yield Document(path, own, place, rule_files.head(name, place), style="rules")


def for_store(
    targets: Sequence[str], entries: Sequence[Entry], is_free: Callable[[str], bool]
) -> Iterator[Document]:
    """Files that gather entries from every scope. `is_free` says no to someone else's skill."""
    for name, (path, type) in LISTS.items():
        if name in targets:
            yield Document(path, [entry for entry in entries if entry.type == type], style="list")
    names: set[str] = set()
    for skill in (entry for entry in entries if entry.type == "skill" and "skills" in targets):
        name = titles.slug(skill.headline) or skill.id
        name = f"{name}-{skill.id}" if name in names else name
        names.add(name)
        where = f" For {skill.place}." * (skill.place != Place())
        about = {"name": name, "description": (fold(skill.why or skill.label) + where)[:1000]}
        head = f"---\n{front_matter.change('', about, tuple(about))}---\n"
        for folder in SKILL_FOLDERS:
            if is_free(path := f"{folder}/{name}/SKILL.md"):
                yield Document(path, [skill], skill.place, head, style="skill")
