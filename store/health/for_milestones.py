"""Suggests `when` for what only a commit, a pull request or a release needs. It is a guess."""

import re
from collections.abc import Iterator, Sequence

from memtui.store.entries import milestones
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Priority
from memtui.store.entries.milestone_commands import COMMANDS
from memtui.store.entries.milestones import Milestone
from memtui.store.formats import host_files
from memtui.store.health import decided
from memtui.store.health.finding import Finding, FindingKind, Fix, FixAction
from memtui.store.repo import git, references
from memtui.store.repo.file_tree import Tree
from memtui.store.slices.waiting import Deferrable, spared, when_of
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.store import Store
from memtui.store.text import markdown, portions
from memtui.store.text.plain import count, fold, shorten
from memtui.store.text.titles import CRUMB

_LEAST_BYTES = 200
"""To spare less is not worth a held command."""
_NAME = re.compile(rf"\b(?:{'|'.join(sorted(milestones.NAMES, key=len, reverse=True))})\b")
_HOW_TO = re.compile(
    r"\b(?:git(?:hub|lab)?|before|when|after|pre|an?|the|every|creating|making|opening|writing|"
    r"conventional|(?:convention|guideline|rule|standard|format|style|message|title|description|"
    r"instruction|requirement|checklist|workflow|flow|command|step)s?|"
    r"body|process|discipline|etiquette|policy|preparation)\b"
)
"""Words that leave a heading's subject as it is. With any other, it may be about more."""
_COMMAND = re.compile(r"[ $]*+([a-z./][\w./-]* +\S.*)")
"""Code that is spelled like a program with an argument."""


def findings(store: Store, catalog: Catalog) -> Iterator[Finding]:
    """Yield a finding for each heading that is about milestones, with all that stands under it."""
    under: dict[tuple[object, ...], list[Deferrable]] = {}
    for entry in filter(_can_wait, (*catalog.sections, *catalog.live)):
        file = entry.path if entry.in_file else entry.origin
        for trail, part in _parts(entry):
            under.setdefault((file, entry.place, entry.agents, *trail), []).append(part)
    if not under:
        return
    left_alone = set(decided.read(store).kept)
    # Where an import and its file both have the text, to move one would spare nothing.
    doubled = {e.body for e in catalog.sections} & {e.body for e in catalog.live}
    resolver = None
    for (*_, heading), parts in under.items():
        is_settled = any(part.portion.text.startswith(milestones.POINTER) for part in parts)
        if is_settled or any(p.entry.id in left_alone or p.entry.body in doubled for p in parts):
            continue
        resolver = resolver or references.Resolver(
            store.repository, Tree(git.files(store.repository))
        )
        parts = [part._replace(doubt=_doubt(part, resolver)) for part in parts]
        if (saved := spared([p for p in parts if not p.doubt])) >= _LEAST_BYTES:
            yield _finding(store, str(heading), parts, saved)


def dead_pointers(catalog: Catalog) -> Iterator[Finding]:
    """Yield a finding for each line that sends some host to entries of which it has none."""
    pointing = [entry for entry in catalog.sections if milestones.POINTER in entry.body]
    waiting = [e for e in catalog.live if e.when and not e.is_mine] if pointing else []
    for entry in pointing:
        for text in (portion.text for portion in portions.find(entry.body)):
            meant = _named(text) if text.startswith(milestones.POINTER) else set()
            if not meant:
                continue
            message = f"{entry.path} points to entries for {milestones.in_words(meant)}, and none "
            if not (served := [e for e in waiting if meant & milestones.among(e.when)]):
                fixes = [Fix(FixAction.ARCHIVE, "remove it", [entry])] * (text == entry.body)
                fixes.append(Fix(FixAction.EDIT, "edit", [entry]))
                yield Finding(FindingKind.DEAD_POINTER, message + "is left", [entry], fixes)
            elif hosts := _left_out(entry, served):
                message += f"is for {', '.join(hosts)}"
                evidence = [f"{e.id} has `agents: [{', '.join(e.agents)}]`" for e in served]
                fixes = [Fix(FixAction.EDIT, "edit its agents", served[:1])]
                yield Finding(FindingKind.DEAD_POINTER, message, [entry], fixes, evidence)


def _left_out(pointer: Entry, served: Sequence[Entry]) -> list[str]:
    """Return the hosts that get the pointer, and none of the entries that it points to."""
    hosts = sorted(pointer.agents or host_files.READS)
    return [host for host in hosts if all(e.agents and host not in e.agents for e in served)]


def _can_wait(entry: Entry) -> bool:
    is_fixed = entry.is_uncommitted or entry.borrowed or (entry.in_file and entry.in_file.generated)
    is_vital = entry.forbid or entry.priority == Priority.HIGH
    return bool(entry.body) and not (entry.may_be_offered or is_fixed or is_vital)


def _parts(entry: Entry) -> Iterator[tuple[Sequence[str], Deferrable]]:
    """Yield each part that is under a heading about milestones, with the headings down to that."""
    inner = re.findall(r"(?m)^#+ .*", entry.body) if "# " in entry.body else []
    if not _NAME.search("\n".join([entry.title, *inner]).lower()):
        return
    trail, commanded = entry.title.split(CRUMB), _commanded(entry.body)
    # The title of a folder's file names the project, whatever that is about.
    first = int(bool(entry.in_file and entry.scope and not entry.match))
    for portion in portions.find(entry.body):
        captions = [caption for caption in portion.over if caption.level]
        headings = [*trail, *(caption.words for caption in captions)]
        for at, heading in [*enumerate(headings)][first:]:
            if about := _subjects(heading, commanded):
                below = captions[at - len(trail)] if at >= len(trail) else None
                labels = (caption.words for caption in portion.over if not caption.level)
                said = "\n".join([*headings[at:], *labels, portion.text])
                when = frozenset(about | _named(said) | _commanded(portion.text))
                # Subheadings that repeat have a finding each.
                own = [f"{entry.id} {below.lines.start}"] if below else []
                yield [*own, *headings[: at + 1]], Deferrable(entry, portion, below, when)
                break


def _named(text: str) -> set[Milestone]:
    return milestones.among(_NAME.findall(fold(text.lower().replace("-", " "))))


def _doubt(part: Deferrable, resolver: references.Resolver) -> str:
    """Return what suggests that a part is needed while the work is done, or ""."""
    labels = (caption.words for caption in part.portion.over if not caption.level)
    for name in references.path_names("\n".join([*labels, part.portion.text])):
        if resolver.ending_in(name):
            return f"names {name}"
    for code in markdown.code_lines(part.portion.text):
        if (command := _COMMAND.match(code)) and not _commanded(command[1]):
            return f"runs {shorten(command[1], 40)}"
    return ""


def _subjects(heading: str, commanded: set[Milestone]) -> set[Milestone]:
    """Return the milestones that a heading is about, unless it seems to be about more.

    Each thing that it lists must be one. It may have two words of its own, as in "Releasing to
    PyPI", only if the text below has that milestone's command.
    """
    about = set()
    without_aside = re.sub(r"\(.*\)$| [-–—] .*", "", heading)
    for part in re.split(r", and |,|&|/| and | or ", without_aside.lower()):
        words = " ".join(re.findall(r"[^\W\d_]+", part))
        named = milestones.among(_NAME.findall(words))
        others = _HOW_TO.sub("", _NAME.sub("", words)).split()
        if not named or len(others) > (2 if named <= commanded else 0):
            return set()
        about |= named
    return about


def _commanded(text: str) -> set[Milestone]:
    """Return the milestones whose commands begin a line or a code span of the text."""
    return {
        Milestone(milestone)
        for command, (milestone, _, _) in COMMANDS.items()
        if re.search(rf"(?m)(?:^[ $]*+|`){command.removesuffix(' *')}(?![\w-])", text)
    }


def _finding(store: Store, heading: str, parts: Sequence[Deferrable], saved: int) -> Finding:
    entries = [*{part.entry.id: part.entry for part in parts}.values()]
    ticked = [part for part in parts if not part.doubt]
    first, doing = entries[0], milestones.in_words(when_of(ticked))
    where = f" in {first.place}" if first.scope or first.match else ""
    message = "Part of " * (len(ticked) < len(parts))
    message += f"“{heading}” might wait for {doing}, "
    message += f"which would spare each session{where} {saved:,} bytes"
    evidence = [
        f"That is a guess from its heading, for {len(ticked)} of its {count(len(parts), 'part')}. "
        f"In the Health tab you choose which wait. Hooks send those before {doing}, or once a "
        "prompt names that."
    ]
    if first.in_file:
        evidence.append(
            f"What waits moves into the store. People who read {first.path}, and agents without "
            "those hooks, would no longer get it: only a line there that says where to look."
        )
        if first.agents:
            evidence.append(
                f"It will be only for {', '.join(first.agents)}, as {first.path} is today. If that "
                "file comes to reach another host, add the host to the entry's `agents`."
            )
    elif store.sync_targets and not first.is_mine:
        evidence.append(
            "People who read the synced files, and agents without those hooks, would no longer "
            "get it: only its name and id, by which to find it in .memory/."
        )
    else:
        evidence.append("Until then, agents would get only its name, also over MCP.")
    fixes = [
        Fix(FixAction.SET_WHEN, "choose what waits", entries, parts=parts),
        Fix(FixAction.KEEP_SENDING, "keep it in every session", entries),
    ]
    return Finding(FindingKind.ONE_TASK, message, entries, fixes, evidence)
