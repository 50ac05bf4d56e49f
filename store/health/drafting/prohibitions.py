"""Finds what a negation governs in a sentence, and the code spans that are its objects.

It reads English only. Whatever else narrows the prohibition is kept, as its conditions.
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from memtui.store.health.drafting.passages import CODE, Prose
from memtui.store.health.drafting.spelling import KEYWORDS, of_git_deed

CUE = re.compile(
    r"(?i)\b(?:no|not|never|don.?ts?|avoid|instead of|rather than|over"
    r"|forbidden|prohibited|banned)\b|❌|🚫"
)
"""A text without one of these forbids nothing."""


class Deed(StrEnum):
    """What must not be done. Each value is the pattern of its verbs."""

    EDIT = r"(?:hand[- ]?)?edit(?:ing)?|modify(?:ing)?|change|touch|alter|update|(?:over)?write to"
    RUN = r"run(?:ning)?|execute|invoke"
    IMPORT = r"import(?:ing)?(?: from)?"
    COMMIT = r"commit(?:ting)?"
    USE = r"use|using|call(?:ing)?|add(?:ing)?|introduce|write|leave|include|reach for"
    UNSAID = ""


class Prohibition(NamedTuple):
    words: str
    """The sentence, as it is written."""
    lead_in: str
    """For a list's item or a table's row, the words above that forbid it."""
    stretch: str
    """The words that the negation governs."""
    deed: Deed
    names: list[str]
    conditions: list[str]
    """The words of its own clause that narrow it to a place, a purpose or a time."""
    setting: list[str]
    """The same, from the words before it and over it."""
    better: list[str]
    """The sentence's other code, which is what to use instead."""
    is_contrast: bool


class _Stretch(NamedTuple):
    text: str
    setting: list[str]
    is_contrast: bool = False
    has_verb: bool = True


_VERB = "|".join(filter(None, Deed))
_NEVER = r"(?:(?:must|should) )?never|(?:do|must|should) not|don't|avoid"
_NEGATION = re.compile(
    rf"(?i)\b(?:(?P<order>{_NEVER})|(?P<no>no)|not|instead of|rather than|(?P<over>over))\b:? ?"
)
_OPENING = r"(?:(?:please|we|you|agents?|always|only|must|should|and|but|so|also) )*"
_ADVISING = re.compile(
    rf"(?i)(?:^|, ){_OPENING}(?:use|prefer|favou?r|run|call|import"
    r"|this (?:project|repo\w*) uses)\b"
)
_LEAD_IN = re.compile(
    rf"(?i)(?:[\w ]+[:—-] )?(?:(?:what|things) (?:to )?)?{_OPENING}"
    rf"(?:(?:{_NEVER})s?|not to|forbidden|prohibited|banned|instead of|not$)(?: do)?"
    rf"(?: (?:manually|directly))?(?P<verb> (?:{_VERB}))?(?: (?:or|any|of|these|this|the"
    rf"|following|files|commands|actions|patterns|generated|manually|directly|{_VERB}))*:?"
)
_CLAUSE_END = re.compile(
    r"(?i) ?[—–→|] ?| --? |[;:](?: |$)| in favou?r of "
    r"|,? (?:because|since|which|so|as (?:it|they|these|this)) "
    r"|,? (?=(?:and |but )?(?:always|instead,? use|prefer) )|, (?=(?:and )?(?:use|it|they|this)\b)"
)
_TIME = r"if|when\w*|while|during|before|after|until|once|where"
_PREPOSITION = rf"(?:{_TIME}|for|in|inside|within|under|on|at|to|with|as|from|via|that|through)\b"
_LEAVE = (
    r"(?i)\b(?:unless|except|exceptions?(?=:| is| are| for| to)|only (?:use .* )?(?:if|when|in|for)"
    r"|(?<!not )(?<!never )(?:allowed|acceptable|permitted|fine|ok|okay)|ask(?:ed|s)?)\b"
)
"""What makes an exception even to an earlier sentence."""
_EXCEPTION = rf"{_LEAVE}|\b(?:without|outside|other than|approv\w+|permission|requested)\b"
_FILLER = re.compile(
    r"(?i)(?<!\S)(?:(?:in|for) (?:this|the) (?:project|repo|repository|codebase)|by hand"
    r"|anywhere|ever|instead|manually|directly|yourself|automatically|etc|the|an?|any|just|bare|raw"
    r"|plain|native|deprecated|legacy|(?:auto-?)?generated|director(?:y|ies)|(?:file|folder|type"
    r"|statement|call|command|flag|comment|keyword|function|method|macro|operator)s?|syntax)"
    r"(?![^\s,])"
)
"""Words that say only what kind of thing a name is, or that add weight."""
LIST = rf"{CODE}(?:(?:,? (?:and|or|nor) |, | ?/ ?)(?:an? |the )?{CODE})*"
_STRETCH = re.compile(
    rf"(?i)(?:(?:ever|\w+ly|try to|attempt to) )*"
    rf"(?:(?:\w+ or )??(?P<verb>{_VERB})(?:(?:,| or|, or) [a-z]+)*\b ?)?"
    rf"(?P<before>.*?)(?:(?P<names>{LIST})(?P<after>.*))?"
)
_PASSIVE = re.compile(
    rf"(?i)(?:files in |the )?({LIST})(?: \w+)? (?:(?:is|are) [\w-]+ and )?(?:(?:is|are) "
    rf"(?:strictly )?(?:forbidden|prohibited|banned|not allowed)|(?:{_NEVER}) be (?:\w+ly )?"
    r"(?:used|(?P<edit>edited|modified)))"
)
_SUBJECT = re.compile(
    rf"(?i)(?:[\w ]{{1,30}}: |the |(?:[\w-]+ )?(?:files|code) (?:in|under) )?({LIST})"
    r"(?: \w+)? ?(?:is |are |[-—\u2013:(|])"
    rf"|(?:auto-?)?generated [\w ]{{1,30}} in ({CODE})"
)
_ALWAYS = r"(?i)for (?:all|every)"
_LONGEST_CLAUSE = 300


def in_passage(passage: Prose) -> Iterator[Prohibition]:
    """Yield what a passage forbids. A sentence that has an exception, or is given one, is left."""
    if re.search(_EXCEPTION, "".join(passage.over[-1:])):
        return
    above = [own for own in passage.over if re.match(rf"(?i){_PREPOSITION}", own)]
    for at, words in enumerate(passage.written):
        if re.search(_EXCEPTION, passage.plain[at]) or re.search(
            _LEAVE, " ".join(passage.plain[at:])
        ):
            continue
        sentence, lead_in = _led_in(passage, at)
        governed = list(_governed(sentence, passage))
        negated = re.findall(CODE, " ".join(own.text for own in governed))
        others = [own for own in re.findall(CODE, sentence) if own not in negated]
        for stretch, setting, is_contrast, has_verb in governed:
            deed, names, conditions = _parsed(stretch, passage, at, has_verb=has_verb)
            if names or of_git_deed(passage.spelled(stretch)):
                yield Prohibition(
                    *(words, lead_in, stretch, deed, names, conditions),
                    *(
                        [*above, *(own for own in setting if not re.match(_ALWAYS, own))],
                        others,
                        is_contrast,
                    ),
                )


def negated_in(passage: Prose) -> Iterator[str]:
    """Yield each piece of code that a negation governs, whether or not a rule could check it."""
    for at in range(len(passage.plain)):
        for stretch in _governed(_led_in(passage, at)[0], passage):
            # What must not be edited is meant to be there.
            unwanted = re.split(rf"(?i)\b(?:{Deed.EDIT})\b", stretch.text)[0]
            yield from map(passage.spelled, re.findall(CODE, unwanted))


def is_advice(sentence: str) -> bool:
    return bool(_ADVISING.search(sentence))


def allowed_in(passage: Prose) -> Iterator[tuple[str, str]]:
    """Yield each piece of code that a clause gives leave for, with its sentence."""
    for words, sentence in zip(passage.written, passage.plain, strict=True):
        for clause in _clauses(sentence):
            # A negation turns "allowed" round, but not an exception.
            said = clause if re.search(r"(?i)\b(?:unless|except)\b", clause) else ""
            said = said or ("" if re.match(r"(?i)no ", clause) else CUE.split(clause)[0])
            if re.search(rf"{_LEAVE}|\b(?:may|can) (?:\w+ )?(?:{_VERB}|used)\b", said):
                yield from ((passage.spelled(own), words) for own in re.findall(CODE, said))


def _led_in(passage: Prose, at: int) -> tuple[str, str]:
    """Return a sentence with the negation that a column, a cross or a lead-in gives it."""
    sentence = passage.plain[at]
    if at:
        return sentence, ""
    cells = dict(zip(passage.columns, map(str.strip, sentence.split("|")), strict=False))
    if head := next(filter(_LEAD_IN.fullmatch, cells), ""):
        wrong = cells.pop(head)
        purposes = [f"for {cell}" for cell in [*cells.values()][:1] if "§" not in cell]
        said = f"Use {' '.join([*re.findall(CODE, ' '.join(cells.values())), *purposes])}"
        return f"{said}, not {wrong}", passage.head
    label, _, rest = sentence.partition(": ")
    mark = passage.written[0].lstrip("*")[:1]
    if rest and (lead := _LEAD_IN.fullmatch(label)):
        return f"Never{lead['verb'] or ''} {rest}", ""
    if _NEGATION.search(_CLAUSE_END.split(sentence)[0]) and mark != "✅":
        # Under a negation, a preference is the wrong one.
        is_negated = mark in "❌🚫" or (passage.is_item and _over_item(passage))
        return "" if is_negated and not _NEGATION.match(sentence) else sentence, ""
    if mark in "❌🚫" and not re.match(rf"{LIST}\W*$", sentence):  # That is only an example.
        return f"Never {sentence}", ""
    if passage.is_item and mark != "✅" and (lead := _over_item(passage)):
        never = f"Never{(lead['verb'] or '').lower()}"
        return f"{never} {sentence}", f"{never}:"
    return sentence, ""


def _over_item(passage: Prose) -> re.Match[str] | None:
    """Return the lead-in that forbids an item. It may follow "files to", or stand in brackets."""
    words = re.sub(r"(?i)^files to |^.*\((?=.*\)$)|\)$", "", "".join(passage.over[-1:]))
    return _LEAD_IN.fullmatch(words)


def _governed(sentence: str, passage: Prose) -> Iterator[_Stretch]:
    """Yield each stretch that stands under a negation, and does not just describe."""
    setting: list[str] = []
    is_order = is_advised = False
    clauses = list(_clauses(sentence))
    for at, clause in enumerate(clauses):
        if passive := _PASSIVE.match(clause):
            verb = "edit" if passive["edit"] else "use"
            yield _Stretch(f"{verb} {passive[1]}{clause[passive.end() :]}", [*setting])
            continue
        found = list(_NEGATION.finditer(clause))
        opening = clause[: found[0].start()] if found else clause
        advice = _ADVISING.search(opening)
        is_advised |= bool(advice or re.fullmatch(rf"{LIST}(?: for [\w ]+)?,? ", opening))
        if re.match(rf"(?i){_PREPOSITION}", opening):
            setting.append(opening.partition(", ")[0])
        elif (advice or found) and (purpose := re.search(rf"(?i)\b{_PREPOSITION}.*", opening)):
            setting.append(purpose[0].strip(" ,"))
        for negation, following in zip(found, [*found[1:], None], strict=False):
            before = clause[: negation.start()]
            stretch = clause[negation.end() : following.start() if following else None]
            stretch = re.sub(r"(?:,? (?:and|or|but))?[ ,]*$", "", stretch)
            if following and following[0] == "not ":  # "`a` not `b`, `c` not `d`"
                stretch = re.sub(rf", {CODE}$", "", stretch)
            opens = bool(re.search(rf"(?i)(?:^|, |(?= and ) ){_OPENING}$", before))
            if negation["no"]:  # After other words, it describes.
                is_labelled = at == 1 and re.match(r"[\w ]+(?::| [-—]) (?i:no) ", sentence)
                is_keyword = passage.spelled(stretch).partition(" ")[0] in KEYWORDS
                is_first = not before and (not at or is_labelled)
                holds = opens and bool(is_order or is_first or (is_keyword and "§" in stretch))
            elif negation["order"]:
                holds = opens or (is_advised and bool(re.match(CODE, stretch)))
            elif negation["over"]:
                holds = bool(advice and re.search(rf"(?i)prefer|favou?r|{CODE} $", before))
            else:
                holds = is_advised
            if holds:
                is_contrast = not (negation["no"] or negation["order"])
                is_order |= not is_contrast
                # Only "never" and "do not" leave the verb to the stretch.
                has_verb = negation["order"] and negation["order"].lower() != "avoid"
                yield _Stretch(stretch, [*setting], is_contrast, bool(has_verb))


def _clauses(sentence: str) -> Iterator[str]:
    """Yield a sentence's clauses. What is in brackets follows them, unless it is part of one."""
    sentence = re.sub(rf"(?i) \(((?:not|never) (?:\w+ )?{LIST})\)", r", \1", sentence)
    sentence = re.sub(rf"(?i) \(({_PREPOSITION}[^()]*)\)", r" \1", sentence)
    examples = rf"(?i)(?<=[a-z]) \((?:e\.g\.,? |like |such as )?({LIST})(?:,? etc\.?)?\)"
    sentence = re.sub(examples, r" like \1", sentence)
    sentence = re.sub(rf"(?<=files): (?={CODE})", " like ", sentence)
    for part in (re.sub(r" \([^()]*\)", "", sentence), *re.findall(r" \(([^()]*)\)", sentence)):
        clauses = (clause.strip().rstrip(".!,") for clause in _CLAUSE_END.split(part))
        yield from (clause for clause in clauses if 0 < len(clause) <= _LONGEST_CLAUSE)


def _parsed(
    stretch: str, passage: Prose, at: int, *, has_verb: bool
) -> tuple[Deed, list[str], list[str]]:
    """Return a stretch's deed, its direct objects, and the words that narrow it."""
    if not (said := _STRETCH.fullmatch(stretch)):
        return Deed.UNSAID, [], []
    deed = next(deed for deed in Deed if re.fullmatch(deed, said["verb"] or "", re.IGNORECASE))
    names, before, after = said["names"] or "", said["before"], said["after"] or ""
    if deed == Deed.EDIT:
        whole = r"(?:\w+ed )?(?:files?|docs|code|anything|contents)|generated(?: \w+){1,3}"
        before = re.sub(rf"(?i)(?:{whole}) (?:in|under|inside|of) ", "", before)
        is_pronoun = re.fullmatch(r"(?i)(?:it|them|these|this)?", bare(before))
        if not names and is_pronoun:
            names, before = _meant(passage, at), ""
    # Examples of what is forbidden are forbidden themselves.
    kind, has_examples = re.subn(r",? (?:like|such as) $", "", before)
    kind = bare(kind)
    is_object = not re.search(rf"(?i)\b{_PREPOSITION}|,|\b(?:of|by|or|and)\b", kind)
    if not is_object or (kind and not (has_examples or deed)) or len(kind.split()) > 3:
        names = ""
    if kind and not deed and (has_verb or re.match(r"\w+ing\b", kind)):
        names = ""  # Those words are a verb and its object.
    if re.match(r",? (?:or|and)\b|, ", after):  # More objects follow, and their condition.
        after = "".join(re.findall(rf"(?i)\b{_PREPOSITION}.*", after))
    rest = bare(after)
    if rest and not bare(re.split(rf"(?i)\b{_PREPOSITION}", after)[0]):
        after = "".join(re.findall(rf"(?i)\b{_PREPOSITION}.*", after))
    if not deed and rest and not re.match(rf"(?i){_PREPOSITION}", rest):
        names = ""  # It is the subject of something, or describes a noun.
    is_kind = has_examples and (not deed or "generated" in before)
    conditions = [kind * (not is_kind), after.strip() * bool(rest)]
    return deed, re.findall(CODE, names), [*filter(None, conditions)]


def _meant(passage: Prose, at: int) -> str:
    """Return the code that "it" or "them" means in a sentence, or "" if that is in doubt."""
    subject = _SUBJECT.match(passage.plain[0])
    has_its_own = at and re.search(CODE, _NEGATION.split(passage.plain[at])[0])
    return (subject[1] or subject[2]) if subject and not has_its_own else ""


def bare(words: str) -> str:
    """Return the words that may narrow a prohibition."""
    return " ".join(_FILLER.sub("", words).split()).strip(" ,.")
