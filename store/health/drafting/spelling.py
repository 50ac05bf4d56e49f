"""Writes the pattern that matches a command, an import or a piece of code."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_END = r"(?!\S)"
_LATER = r"(?: .*)? "
_BEFORE_A_TYPE = r"(?:: ?|<|(?:[=|&]|=>|\b(?:as|extends)) |<[^<>\n]{1,80}, ?)"
_AFTER_A_TYPE = r"(?= *(?:[;,)\]}>=|&{[]|/[/*]|as |\r?$))"
_WILDCARD = r"(?:(?<=\w)|(?<=\w[.-])|(?<=\w::))\*|\*(?=[-_]\w)"
"""A star that stands for a part of a name."""
_INTERPRETER = r"(?:\w*sh|php|node|python3?|ruby|perl) (?:-.* )?"
_WORD = r"[\w./:@=~-]+"


class Spelled(NamedTuple):
    pattern: str
    example: str
    literal: str = ""
    """A text that every match holds, to search the files for."""
    language: str = ""
    """The only language in which it means what it says."""


KEYWORDS = {
    "any": Spelled(rf"{_BEFORE_A_TYPE}any{_AFTER_A_TYPE}", "let a: any;", "any", "TypeScript"),
    "var": Spelled(r"^[ \t]*var \w", "var a;", "var "),
    "enum": Spelled(r"\benum \w+ \{", "enum A {", "enum "),
    "eval": Spelled(r"(?<![\w.])eval\(", "eval(a)", "eval("),
    "except": Spelled(r"^[ \t]*except:", "except:", "except:", "Python"),
    "print": Spelled(r"(?<![\w.])print\(", "print(a)", "print("),
}
"""These are also English words, so the word alone would match comments."""
_BRANCH = r"(?:directly )?(?:(?:to|on) )?(?:the )?(?P<branch>(?:main|master)"
_BRANCH += r"(?:(?: or |/)\w+)?)(?: branch)?"
_FORCE = rf"^git push(?=.* (?:-f|--force){_END})"
_FORCING = r"(?:force[- ]push(?:es|ing)?(?: like git push --force)?|(?:\w+ )?git push --force)"
_GIT_DEEDS = {
    rf"{_FORCING} {_BRANCH}": Spelled(
        rf"{_FORCE}.*[ :]BRANCHES{_END}", "git push --force origin BRANCH"
    ),
    _FORCING: Spelled(rf"^git push{_LATER}(?:-f|--force){_END}", "git push --force"),
    rf"(?:commit or |directly )?push(?: or commit)? {_BRANCH}": Spelled(
        rf"^git push .*[ :+]BRANCHES{_END}", "git push origin BRANCH"
    ),
    r"amend(?: commits)?(?: like --amend)?$": Spelled(
        rf"^git commit{_LATER}--amend{_END}", "git commit --amend"
    ),
    r"(?:(?!git )[\w -]* )?--no-verify(?: flag)?(?: to (?:skip|bypass) .*| when committing)?"
    r"|(?:skip|bypass) (?:git |pre-commit )?hooks": Spelled(
        rf"^git VERB{_LATER}--no-verify{_END}", "git VERB --no-verify"
    ),
    r"(?:(?:add|include|use|put|append|mention) .*?|an? )?\W?co-authored-by.*": Spelled(
        r"^git commit(?s:.*)(?P<text>(?i:Co-Authored-By))", "git commit -m Co-Authored-By: A"
    ),
}
"""Every repository has git, and people name these of its commands in words."""
_HOOKED = r"(?<![\w-])(commit|push|merge|rebase)"
"""Git's commands that run hooks. Words that name one forbid nothing of the others."""
_PLACEHOLDERS = r"\((?:[\w.…, *]*)\)"


def of_git_deed(words: str) -> tuple[Spelled, str] | None:
    """Spell the deed that the words begin with, and return the words that are left."""
    for deed, spelled in _GIT_DEEDS.items():
        if said := re.match(rf"(?:{deed})(?![\w-])", words, re.IGNORECASE):
            branches = re.split(" or |/", said.groupdict().get("branch", "").lower())
            pattern = spelled.pattern.replace("BRANCHES", _either(branches))
            example = spelled.example.replace("BRANCH", branches[0])
            named = (
                re.findall(_HOOKED, words.lower()) if re.search(_HOOKED, said[0].lower()) else []
            )
            verbs = [*dict.fromkeys(named)] or ["commit", "push"]
            choice = _either(verbs)
            found = Spelled(pattern.replace("VERB", choice), example.replace("VERB", verbs[0]))
            return found, words[said.end() :].strip()
    return None


def _either(words: Sequence[str]) -> str:
    return f"(?:{'|'.join(words)})" if words[1:] else words[0]


def of_command(text: str) -> Spelled | None:
    """Spell a command of plain words. An option may stand anywhere after the words before it."""
    text = re.sub(r"(?: <[\w -]+>| \.\.\.)+$", "", text)
    if not re.fullmatch(rf"[\w./][\w./-]*(?: {_WORD})*", text):
        return None
    program, *arguments = text.split()
    program = program.rpartition("/")[2]  # A command is also tried without its folder.
    pattern = "^pip3?" if program == "pip" else f"^{_escaped(program)}"
    pattern += "".join((_LATER if word[0] == "-" else " ") + _escaped(word) for word in arguments)
    return Spelled(pattern + _END, text if arguments else f"{text} install")


def tells_apart(pattern: str, commands: Iterable[str]) -> bool:
    """Whether one of the commands escapes a pattern only by its options, or its interpreter."""
    loose = re.sub(r"(?<=[\w?]) (?=\w)", " (?:-.* )?", pattern)
    loose = re.sub(r"(?:^|(?<=\|))\^", lambda _: rf"^(?:{_INTERPRETER}(?:\S*/)?)?", loose)
    typed = (re.sub(r"^\S*/", "", command) for command in commands)
    return any(re.search(loose, own) and not re.search(pattern, own) for own in typed)


def of_option(text: str) -> Spelled | None:
    """Spell an option that is given with no program. One of a single word could be anyone's."""
    if not re.fullmatch(r"--[a-z]+(?:-[a-z]+)+", text):
        return None
    return Spelled(rf"^\S+{_LATER}{text}{_END}", f"git commit {text}")


def of_staging(text: str, *, is_ending: bool = False) -> Spelled | None:
    """Spell the command that would put a file in a commit by its name, or by how that ends."""
    if not re.fullmatch(r"[\w.*/-]*\w[\w.*/-]*", text):
        return None
    name = _escaped(text.rstrip("/*")).replace(r"\*", r"\S*")
    before = "" if is_ending else r"(?<![^ /])"
    return Spelled(rf"^git add .*{before}{name}(?![^\s/])", f"git add {text}")


def of_import(text: str, *, is_path: bool = False) -> Spelled | None:
    """Spell an import. A path may have anything before it, up to a slash."""
    text, has_parts = re.subn(r"/(?:\*|\.\.\.)$", "", text)
    if not re.fullmatch(r"@?[a-z][\w.:/-]*", text):
        return None
    name, end = _escaped(text), "[\"'/]" if has_parts else "[\"']"
    before = r"""(?:[^"'\s]*/)?""" * is_path
    # Go lists its imports in a block, one on a line.
    pattern = rf"""(?:from |import |require\(|^\t(?=".*"$))["']{before}{name}{end}"""
    if re.fullmatch(r"[\w.]+", text):  # Python and Java name a module without quotes.
        pattern += rf"|^ *(?:from|import) {name}\b(?! from)"
    return Spelled(pattern, f'import a from "{text}"', text)


def of_code(text: str) -> Spelled | None:
    """Spell a piece of code as it is written, less its placeholders. A whole example gives none."""
    if keyword := KEYWORDS.get(text.removesuffix("()").removesuffix(":")):
        return keyword
    if text.startswith("@") and "/" in text:
        return of_import(text)
    is_open = bool(re.search(r"\w\*$|_$", text))
    literal = re.sub(rf"(?<=[\w!*]){_PLACEHOLDERS};?$", "(", text)
    literal = re.sub(r'(?<=\w{4}) ".*', "", literal)  # Arguments without brackets.
    literal = re.sub(r"(?<=\w)([<\[])[\w, .]*[>\]]$", r"\1", literal)
    literal = literal.removesuffix('""') if literal.endswith('=""') else literal  # Any value.
    literal = re.sub(r"^(<[a-z]+)>$", r"\1", literal)  # A tag may have attributes.
    literal = re.sub(r"(?<=[\w.:])\*$| ?(?:\.\.\.|…)$", "", literal)
    # A lone letter, a gap or a phrase stands for whatever the reader will write there.
    is_example = re.search(r"\.\.\.|…|<\w+>|[\"'][^\"']* |(?<![\w.])[a-zA-Z](?![\w.])", literal)
    # So do arguments, an index and an assigned value. An attribute's arguments are fixed words.
    is_filled_in = re.search(r"[(\[<]\W*\w.*[)\]>]|\s=\s|(?<!\S)[\"']", literal)
    is_example = is_example or (None if literal.startswith(("#[", "@")) else is_filled_in)
    # So does the name in a declaration, and a row of one letter in a name.
    is_example = is_example or re.search(r"\w \w+ =$|Xxx|xxx", literal)
    # A path, an option, a variable of the shell's, or a key of a settings file.
    is_foreign = re.search(r"\w/|^/\w|^-|^[A-Z_]+=|^[a-z-]+:(?: \w+)?$", literal)
    if is_example or is_foreign or len(literal) < 3 or len(literal.split()) > 4:
        return None
    parts = re.split(_WILDCARD, literal)
    if re.match(r"\*[\w.]", parts[0]):
        return None  # `*Options` may be any name with that ending, or a pointer.
    example = "a".join(parts)
    before, after = _boundary(example[0], is_start=True), _boundary(example[-1]) * (not is_open)
    pattern = re.sub("[\"']", "[\"']", r"\w+".join(map(_escaped, parts)))
    longest = max((own for part in parts for own in re.split("[\"']", part)), key=len)
    return Spelled(before + pattern + after, example, longest)


def _boundary(end: str, *, is_start: bool = False) -> str:
    """Return what keeps code with this first or last character from matching in a longer token."""
    if re.match(r"\w", end):
        return r"\b"
    if end in "=!":  # `== null` is not in `=== null`.
        return "(?<![=!<>])" if is_start and end == "=" else "(?!=)" * (not is_start)
    return r"(?<!\w)" * (is_start and end == "\\")  # `\Error` is not in `App\Error`.


def less_example(text: str, better: Sequence[str]) -> str:
    """Return code without what only illustrates it, as the code that is preferred to it shows."""
    callee, bracket, _ = text.partition("(")
    calls = [own.partition("(")[0] for own in better if re.search(r"\(.+\)$", own)]
    if bracket and text.count("(") == 1 and calls and callee not in calls:
        return f"{callee}()"
    first = re.findall(r"\w+", text)[:1]
    is_same_again = any(re.findall(r"\w+", own)[:1] == first for own in better if first)
    return "" if is_same_again and re.search(r"[\[=]", text) else text


def is_distinctive(text: str) -> bool:
    """Whether it could only be code, and not a word of a comment."""
    return bool(re.search(r"[a-z][A-Z]|[A-Z]{2}[a-z]|[^a-zA-Z]", text))


def _escaped(text: str) -> str:
    return re.sub(r"([.+*?^$()\[\]{}|\\])", r"\\\1", text)
