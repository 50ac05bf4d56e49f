"""The paths that a shell command reads and writes, as far as its text tells."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache

from memtui.agents.calls.call import Touch
from memtui.agents.calls.patch import in_patch

_MOST_CHARACTERS = 200_000
_MOST_PATHS = 40
_MOST_WRAPPERS = 100
_WRAPPERS = (
    *("sudo", "env", "time", "nohup", "command", "exec", "xargs", "uvx", "npx", "nice"),
    *("then", "do", "{", "!"),
)
_RUNNERS = ("uv", "pipx", "poetry", "pdm", "hatch", "pixi")
_WRITES_ALL = ("rm", "touch", "tee", "truncate", "unlink", "rmdir", "shred", "patch")
_WRITES_LAST = ("cp", "mv", "install", "ln", "rsync")
_TOKEN = (
    r"""(?s)(?:\\.|'[^']*'|"(?:\\.|[^"\\])*+"|[^\s;&|()<>`'"\\])++|>[>|&]?|&>>?|<+|[;&|()`\n]"""
)
_HERE_DOCUMENT = (
    # Quotes that close on their line come first, as `<<` between them begins nothing.
    r"""(?s)(?P<quoted>'[^'\n]*+'|"(?:(?!\$\()[^"\n])*+")|"""
    r"(?<!<)<<-?\s*+\\?['\"]?(?P<end>\w++)['\"]?(?P<rest>[^\n]{0,1000}+)(?=\n)"
    r".*?(?:\n[ \t]*+(?P=end)\b|\Z)"
)
_SEARCHES = ("grep ", "egrep ", "rg ", "git grep ")
_TAKES_A_MESSAGE = ("git commit ", "git tag ", "gh pr ", "gh issue ", "gh release ")
# How agents pass a message of several lines. With its end word quoted, nothing in it is run.
_LONG_MESSAGE = (
    r"""(?s)"\$\(cat <<-?['"](?P<end>\w++)['"](?:(?!\n(?P=end)\n).)*+"""
    r"""(?P<closed>\n(?P=end)\n\s*+\)")?"""
)


def commands(text: str, depth: int = 0) -> Iterator[tuple[list[str], list[str]]]:
    """Each simple command's words, without wrappers such as `sudo`, and where its output goes."""
    text = text[:_MOST_CHARACTERS].replace("\\\n", " ").replace("\0", "")
    if "<<" in text:  # What a here-document holds is data.
        text = re.sub(_HERE_DOCUMENT, r"\g<quoted>\g<rest>", text)
    words: list[str] = []
    outputs: list[str] = []
    previous = ""
    for token in [*re.findall(_TOKEN, text), ";"]:
        if token in ";&|()`\n":
            words = _unwrapped(words)
            flags = [n for n, word in enumerate(words[:-1]) if word in ("-c", "-lc", "-ec")]
            if flags and words[0].endswith("sh") and depth < 3:
                yield from commands(words[flags[0] + 1], depth + 1)
            elif words or outputs:
                yield words, outputs
            words, outputs = [], []
        elif token[0] not in "<>&":
            is_output = previous in (">", ">>", ">|", "&>", "&>>")
            (outputs if is_output else words).append(_unquoted(token))
        previous = token


@lru_cache(maxsize=1)
def as_run(text: str) -> tuple[str, list[range]]:
    """The command less what `grep` looks for, and where it holds a commit's or a pull's message."""
    kept, messages, at, removed = [], [], 0, 0
    for command, token in _quoted_arguments(text[:_MOST_CHARACTERS]):
        if command.startswith(_SEARCHES):
            kept += [text[at : token.start()], "''"]
            at, removed = token.end(), removed + len(token[0]) - 2
        elif command.startswith(_TAKES_A_MESSAGE):
            messages.append(range(token.start() - removed, token.end() - removed))
    return "".join([*kept, text[at:]]), messages


def _quoted_arguments(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Each that runs nothing itself, with the first two words of its command."""
    words: list[str] = []
    pattern = f"{_LONG_MESSAGE}|(?<!\\S)#[^\\n]*+|{_TOKEN.removeprefix('(?s)')}"
    for token in re.finditer(pattern, text):
        word = token[0]
        if word in ";&|()`\n":
            words = []
        elif words and word[-1] in "'\"" and (token["closed"] or not _substitutes(word)):
            yield " ".join(words) + " ", token
        elif len(words) < 2:
            words.append(word)


def _substitutes(word: str) -> bool:
    return not re.fullmatch(r"[\w=-]*'[^']*'", word) and bool(re.search(r"(?<!\\)(?:\$\(|`)", word))


def touches(text: str, cwd: str) -> list[Touch]:
    if "*** Begin Patch" in text:
        return in_patch(text, cwd)
    found: dict[str, Touch] = {}
    for words, outputs in commands(text):
        if words[:1] == ["git"] and words[1:2] in (["rm"], ["mv"]):
            words = words[1:]
        program = os.path.basename(words[0]) if words else ""
        operands = [word for word in words[1:] if word and not word.startswith("-")]
        if program in ("cd", "pushd") and operands:
            cwd = os.path.join(cwd, os.path.expanduser(operands[0]))
            operands = ["."]
        written, added, removed = _written(program, words, operands, cwd)
        # What `echo` or a here-document writes is somewhere in the command's own text.
        if program == "tee" or (outputs and "<<" in text):
            added = text
        elif outputs:
            added = " ".join(words[1:]) if program in ("echo", "printf") else ""
        going = _going(program, operands)
        replaces_all = added and outputs and ">>" not in text
        for word in (*outputs, *written):
            for path in _paths(word, cwd, must_exist=False):
                before = None if replaces_all else removed
                found[path] = Touch(path, True, added, before, by_shell=True, goes=word in going)
        for word in [*words[:1], *operands][: 5 * _MOST_PATHS]:
            for path in _paths(word, cwd, must_exist=True):
                found.setdefault(path, Touch(path, by_shell=True))
    return sorted(found.values(), key=lambda touch: not touch.writes)[:_MOST_PATHS]


def _going(program: str, operands: list[str]) -> list[str]:
    """What the command takes away from where it is."""
    return {"rm": operands, "mv": operands[:-1]}.get(program, [])


def _written(
    program: str, words: list[str], operands: list[str], cwd: str
) -> tuple[list[str], str, str]:
    if program in _WRITES_ALL:
        return operands, "", ""
    if program in _WRITES_LAST and operands:
        *sources, last = operands
        inside = [os.path.join(last, os.path.basename(source)) for source in sources]
        made = inside if os.path.isdir(os.path.join(cwd, last)) else [last]
        return made + sources if program == "mv" else made, "", ""
    if program in ("sed", "perl") and any(
        re.match(r"-[a-zA-Z]*i|--in-place", word) for word in words
    ):
        parts = operands[0].split(operands[0][1:2] or "/") if operands else []
        is_swap = len(parts) >= 4 and parts[0] == "s"
        return operands[1:], parts[2] if is_swap else "", parts[1] if is_swap else ""
    return [], "", ""


def _paths(word: str, cwd: str, *, must_exist: bool) -> list[str]:
    if len(word) > 1000 or any(mark in word for mark in ("$", "\n", "://")) or word.isdigit():
        return []
    path = os.path.join(cwd, os.path.expanduser(word))
    if os.path.lexists(path):
        return [path]
    if "*" in word:
        import glob
        from itertools import islice

        return list(islice(glob.iglob(path), _MOST_PATHS))
    if not must_exist:
        return [path]
    # `file.py:12` and `file.py::test` name the file. One that is not here may be where an
    # unreported `workdir` put the command.
    name = word.partition(":")[0]
    return [os.path.join(cwd, name)] if re.fullmatch(r"[\w./-]*\w\.[a-z]{1,5}", name) else []


def _unwrapped(words: list[str]) -> list[str]:
    for _ in range(_MOST_WRAPPERS):
        if not words:
            break
        program = os.path.basename(words[0])
        if program in _RUNNERS and "run" in words[1:3]:
            words = words[words.index("run") + 1 :]
        elif program == "timeout":
            words = words[2:]
        elif (
            program in _WRAPPERS
            or words[0].startswith("-")
            or ("=" in words[0] and words[0].partition("=")[0].isidentifier())
        ):
            words = words[1:]
        else:
            break
    return words


def _unquoted(token: str) -> str:
    if not ("'" in token or '"' in token or "\\" in token):
        return token

    def plain(found: re.Match[str]) -> str:
        return re.sub(r'\\(["\\$`])', r"\1", found[3]) if found[3] else found[1] or found[2] or ""

    return re.sub(r"""(?s)\\(.)|'([^']*)'|"((?:\\.|[^"\\])*+)\"""", plain, token)
