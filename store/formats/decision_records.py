"""Reads decision logs and architecture decision records, as one candidate for each decision."""

import re
from collections.abc import Iterator
from typing import Any

from memtui.store.entries.kinds import EntryType
from memtui.store.formats import loose_front_matter, notes
from memtui.store.formats.candidate import Candidate, Reading, dated
from memtui.store.formats.markdown_split import outline, points
from memtui.store.text import titles
from memtui.store.text.plain import fold, items, shorten

# A record longer than this was never part of every prompt, so it is offered by name.
_PUSHED_BYTES = 2000
_TASKS = ["design", "architecture"]

_DATE = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[./]\d\d?[./]\d{4}|\d{4}年\d\d?月\d\d?日"
_DATE += r"|\w{3,9}\.? \d\d?, \d{4}|\d\d? \w{3,9} \d{4}"
_NUMBERED = re.compile(r"(?i)\W*(?:(?:ADR|DR|DEC|D|Decision)[- #]?(\d{1,5})\b|(\d{1,4})[.:] )")
_LOGGED = re.compile(rf"[-*+] +\W{{0,2}}({_DATE})[*\]]{{0,2}} *[·•:|—–-]+[* ]*(.+)")
_REFERENCE = re.compile(
    r"(?i)(?<![\w.-])([\w.-]+)\.md\b"
    r"|\b(?:ADR|DR|DEC|D|Decision)[- ]?#?(\d{1,5})\b|\[#?(\d{1,5})[\].]"
)
_ENDED = re.compile(
    r"(?i)\W*(?:superse[dc]ed|replaced|deprecated|obsolete|rejected|withdrawn|reversed|retired"
    r"|abgelöst|ersetzt|verworfen|veraltet|abgelehnt|remplacée?|reemplazad|已?(?:废弃|取代|替代|拒绝)|却下|廃止|置き?換)"
)
_UNDECIDED = re.compile(
    r"(?i)\W*(?:proposed|draft|pending|open|vorgeschlagen|entwurf|提案|提议|草案)"
)
_PARTLY = re.compile(
    r"(?i)\bpart(?:ly|ial)|in part|\bremain|\bstays?\b|\bstill\b|teilweise|部分|一部"
)
_REPLACES = re.compile(r"(?im)^.{0,60}?\b(?:superse[dc]es|replaces|ersetzt:)((?:[^.;\n]|\.\S)*)")
_LABELS = {
    "status": "status|état|estado|状态|ステータス",
    "date": "date|datum|fecha|日期|日付",
    "why": "why|rationale|reason|because|begründung|context(?: and problem statement)?|kontext"
    "|原因|理由|背景",
    "ruled_out": "ruled[ _-]out|rejected(?: alternatives)?|alternatives(?: considered)?"
    "|considered options|verworfene alternativen|排除|却下",
}
_ANY_LABEL = "|".join([*_LABELS.values(), "supersedes", "replaces", "superseded by"])


def read_record(path: str, text: str) -> Reading:
    """Read one ADR file, in Nygard's or MADR's form."""
    fields, body = loose_front_matter.take(text)
    lines = body.split("\n")
    top = next(iter(outline(body)), None)
    title = str(fields.get("title", "")) or (top.text if top else notes.stem(path))
    start = top.line + 1 if top and top.level == 1 else 0
    if not "".join(lines[start:]).strip():
        return Reading([])
    number = re.match(r"(?i)(?:adr[-_]?)?(\d{1,5})(?!\d|-\d\d-)", notes.stem(path))
    names = [notes.stem(path)]
    if number:
        names.append(f"#{int(number[1])}")
    return Reading([_decision(title, lines, start, len(lines), names, fields)])


def read_log(text: str) -> Reading:
    """Read a file of many decisions, each a heading, a dated bullet or a table row."""
    body = loose_front_matter.take(text)[1]
    lines = body.split("\n")
    candidates = [*_sections(body, lines), *_bullets(lines)]
    names = {name for candidate in candidates for name in candidate.names}
    if not any(name.startswith("#") for name in names):
        candidates += _table_rows(lines)
    has_decisions = bool(candidates)
    for point in points("\n".join(lines)):
        candidate = Candidate.of(point, "" if has_decisions else _kind(point.headings))
        rows = re.findall(r"(?m)^\|\W*(?:[A-Z]+-)?(\d{1,5})\b(?!-)", point.text)
        if rows and all(f"#{int(number)}" in names for number in rows):
            # An index repeats the decisions and goes stale, so it is kept only in the archive.
            candidate = candidate._replace(fields={**candidate.fields, "status": "deprecated"})
        candidates.append(candidate)
    return Reading(sorted(candidates, key=lambda candidate: candidate.first))


def _kind(headings: tuple[str, ...]) -> str:
    is_aside = re.search(r"(?i)gotcha|pitfall|lesson|outstanding", " ".join(headings))
    return "" if is_aside else "decision"


def _sections(body: str, lines: list[str]) -> Iterator[Candidate]:
    """Yield a candidate for each section that is a decision, and blank it out in `lines`."""
    headings = outline(body)
    done = 0
    for position, heading in enumerate(headings):
        later = (headings[n] for n in range(position + 1, len(headings)))
        end = next((h.line for h in later if h.level <= heading.level), len(lines))
        after = headings[position + 1 : position + 2]
        own = "\n".join(lines[heading.line + 1 : after[0].line if after else end])
        number = _NUMBERED.match(heading.text)
        is_only_a_date = re.fullmatch(rf"\W*(?:{_DATE})\W*", heading.text)
        is_dated = re.search(_DATE, heading.text) and not is_only_a_date
        is_essay = heading.text.lower().startswith("why ")
        is_decision = number or is_dated or is_essay or (position and _labelled(own, "status"))
        if is_decision and heading.line >= done and "".join(lines[heading.line + 1 : end]).strip():
            names = [f"#{int(number[1] or number[2])}"] if number else []
            yield _decision(heading.text, lines, heading.line + 1, end, names, {})
            lines[heading.line : end] = [""] * (end - heading.line)
            done = end


def _bullets(lines: list[str]) -> Iterator[Candidate]:
    """Yield a candidate for each dated bullet, and blank it out in `lines`.

    For example `- 2026-09-30 · Postgres, not SQLite`, with `why: … · ruled out: …` beneath it.
    """
    for start, line in enumerate(lines):
        # Struck out whole, it is retired. A few struck words are only a correction.
        is_struck = bool(re.fullmatch(rf"[-*+] +(?:(?:{_DATE})\W*?)?~~.+~~.*", line))
        if found := _LOGGED.match(line.replace("~~", "") if is_struck else line):
            end = _end_of_bullet(lines, start)
            block = "\n".join([found[2], *lines[start + 1 : end]])
            yield _logged(found[1], block, start + 1, end, is_struck)
            lines[start:end] = [""] * (end - start)


def _end_of_bullet(lines: list[str], start: int) -> int:
    for end in range(start + 1, len(lines)):
        is_more = re.match(rf"(?i)\s+\S|(?:{_ANY_LABEL})[:：]", lines[end])
        is_gap = not lines[end].strip() and re.match(r"\s+\S", "".join(lines[end + 1 : end + 2]))
        if not (is_more or is_gap):
            return end
    return len(lines)


def _logged(date: str, block: str, first: int, last: int, is_struck: bool) -> Candidate:
    said, *parts = re.split(rf"(?i)(?:\n[\s*+-]*|\s[·•|]\s*)\**({_ANY_LABEL})\**[:：]\**\s*", block)
    values = dict(zip(map(str.lower, parts[::2]), map(fold, parts[1::2]), strict=True))
    ruled_out = _take(values, "ruled_out")
    fields = {"type": EntryType.DECISION, "why": _take(values, "why"), **dated(date)}
    fields["ruled_out"] = items(ruled_out, ";" if ";" in ruled_out or "(" in ruled_out else ",")
    lines = [re.sub(r"\n\s+", "\n", said.strip())]
    if "status" in values:
        lines.append(f"status: {values['status']}")
    if "generated" not in fields:
        lines.append(f"Date: {date}")
    successor = values.get("superseded by", "")
    status = "superseded" if "superseded by" in values or is_struck else _take(values, "status")
    if re.search(r"(?i)[(\[]superseded\b", said) or _is_over(status + successor):
        fields["status"] = "deprecated"
    predecessor = values.get("supersedes") or values.get("replaces", "")
    links = {"supersedes": _names_in(predecessor), "superseded_by": _names_in(successor)}
    names = [fold(said).lower().strip(" ."), date]
    return Candidate("\n".join(lines), first, last, fields, names=names, links=links)


def _names_in(text: str) -> list[str]:
    """Return the names by which the text may refer to a logged decision: its words and dates."""
    return [text.lower().strip(' ."“”'), *re.findall(_DATE, text)] if text else []


def _table_rows(lines: list[str]) -> Iterator[Candidate]:
    """Yield a candidate for each row of a table with a Decision column, and blank the table."""
    columns: list[str] = []
    for number, line in enumerate(lines):
        cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip().strip("|"))]
        if not line.lstrip().startswith("|"):
            columns = []
        elif not columns and "decision" in map(str.lower, cells):
            columns, lines[number] = [cell.lower() for cell in cells], ""
        elif columns:
            row, lines[number] = dict(zip(columns, cells, strict=False)), ""
            if body := row.pop("decision", "").strip("-: "):
                date = _take(row, "date")
                fields = {"type": EntryType.DECISION, "why": _take(row, "why"), **dated(date)}
                if "generated" not in fields:
                    row["date"] = date
                fields["ruled_out"] = items(_take(row, "ruled_out"))
                if _is_over(_take(row, "status")):
                    fields["status"] = "deprecated"
                rest = (f"{name.capitalize()}: {value}" for name, value in row.items() if value)
                yield Candidate("\n".join([body, *rest]), number + 1, number + 1, fields)


def _take(values: dict[str, str], key: str) -> str:
    """Remove and return what stands under any of the key's labels."""
    labelled = [label for label in values if re.fullmatch(_LABELS[key], label)]
    return "; ".join(values.pop(label) for label in labelled)


def _is_over(status: str) -> bool:
    return bool(_ENDED.match(status)) and not _PARTLY.search(status)


def _decision(
    title: str, lines: list[str], start: int, end: int, names: list[str], known: dict[str, Any]
) -> Candidate:
    own = [line.rstrip() for line in lines[start:end]]
    while len(own) > 1 and re.fullmatch(r"|---+|<a (?:id|name)=[^>]*></a>", own[-1]):
        own.pop()
    body = "\n".join(own).strip("\n")
    status = str(known.get("status", "")) or _labelled(body, "status")
    when = re.search(
        _DATE, " ".join((str(known.get("date", "")), _labelled(body, "date"), title, status))
    )
    fields = {
        "type": EntryType.DECISION,
        "title": f"Proposed, not decided: {title}" if _UNDECIDED.match(status) else title,
        "why": shorten(_labelled(body, "why"), 400),
        "ruled_out": _ruled_out(body),
        "when": _TASKS if len(body.encode()) > _PUSHED_BYTES else [],
        **dated(when[0] if when else ""),
    }
    links = {"related": _references(body), "supersedes": [], "superseded_by": []}
    if _PARTLY.search(status):
        fields["tags"] = ["partly-superseded"]
    elif _ENDED.match(status):
        fields["status"] = "deprecated"
        links["superseded_by"] = _references(status)
    for found in _REPLACES.finditer(body):
        # "Supersedes D-26's save button" leaves the rest of D-26 standing.
        if not (_PARTLY.search(found[0]) or re.search(r"\d['’]s\b|^\W*the\b", found[1])):
            links["supersedes"] += _references(found[1])
    return Candidate(body, max(start, 1), end, fields, names=names, links=links)


def _ruled_out(body: str) -> list[str]:
    options = _labelled(body, "ruled_out", whole=True)
    chosen = re.search(r"(?i)chosen option:\W*([^\"”*\n,]+)", body)
    listed = re.findall(r"(?m)^[-*+] +(.+)", options) or [options.partition("\n\n")[0]]
    return [
        shorten(titles.plain(option), 200)
        for option in listed
        if option and not (chosen and chosen[1].lower() in option.lower())
    ]


def _labelled(body: str, key: str, *, whole: bool = False) -> str:
    """What a record says under a label: as `Label: value`, in bold, or as a section."""
    label = _LABELS[key]
    marked = rf"\*\*(?:{label})[:.：]\*\*|\**(?:{label})\**[:：]"
    if found := re.search(rf"(?im)(?:^[-*+ ]*|·\s*)(?:{marked})[ \t]*([^·\n]+)", body):
        return found[1].strip()
    if found := re.search(rf"(?ims)^#+ *(?:{label}) *$\s*(.+?)(?=^#+ |\Z)", body):
        return found[1].strip() if whole else fold(found[1].partition("\n\n")[0])
    return ""


def _references(text: str) -> list[str]:
    return [
        file.lower() or f"#{int(number or bracketed)}"
        for file, number, bracketed in _REFERENCE.findall(text)
    ]
