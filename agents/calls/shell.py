"""Guesses, without a parser, which paths a shell command names. `reading` gives exact answers."""

import os
import re

from memtui.agents.calls import patch
from memtui.agents.calls.call import CommandLine, Dialect, Touch
from memtui.store.errors import Refusal
from memtui.store.repo.repository import Repository

MOST_PATHS = 40
_MOST_FOLDERS = 8
_BREAKS = str.maketrans({**dict.fromkeys(";&|()<`=,{}\0", " "), "'": "", '"': "", ">": " > "})
_HERE_DOCUMENT = r"(?s)(?<!<)<<-?\s*+\\?['\"]?(\w++)['\"]?([^\n]{0,1000}+)(?=\n).*?(?:\n\s?\1\b|\Z)"


def words_in(text: str) -> list[str]:
    """Split a command at white space and operators, whatever is quoted. `>` stays, as a word."""
    return text.replace(">&1", " ").replace(">&2", " ").translate(_BREAKS).split()


def touches(line: CommandLine) -> list[Touch]:
    """Return the paths that a command seems to name: the first few, then one in each folder."""
    if patch.BEGIN in line:
        return [t._replace(by_shell=True) for t in patch.in_patch(line, line.folder)]
    text = re.sub(_HERE_DOCUMENT, r"\2", line) if "<<" in line else line
    if line.dialect == Dialect.POWERSHELL:
        text = text.replace("\\", "/")
    words, folders = _candidates(text), [line.folder]
    found: dict[str, Touch] = {}
    parents = set()
    has_revisions = "git" in words and ("show" in words or "cat-file" in words)
    for before, word in dict.fromkeys(zip(["", *words], words, strict=False)):
        paths = _at_revision(word, folders[0]) if has_revisions and before != ">" else []
        for path in paths or _paths(word, folders, is_output=before == ">"):
            if before.lower() in ("cd", "pushd", "-c", "set-location") and os.path.isdir(path):
                folders = [path, *folders[:-1][:_MOST_FOLDERS], line.folder]
            # Any further folder may be in another repository, which has its own rules.
            if len(found) < MOST_PATHS or os.path.dirname(path) not in parents:
                found.setdefault(path, Touch(path, before == ">", by_shell=True))
                parents.add(os.path.dirname(path))
    return list(found.values())


def _candidates(text: str) -> list[str]:
    """Return the words that may be paths. In a quoted sentence, only one with a slash may."""
    if "'" not in text and '"' not in text:
        return words_in(text)
    parts = re.split(r"""('[^']*+'|"[^"]*+")""", text)
    sentences = [part for part in parts[1::2] if " " in part]
    words = words_in("".join(" " if n % 2 and " " in p else p for n, p in enumerate(parts)))
    for sentence in sentences:
        whole = sentence[1:-1].replace("\0", "")
        words += [";", whole, *(word for word in words_in(whole) if "/" in word)]
    return words


def _at_revision(word: str, folder: str) -> list[str]:
    """Return the file of git's `REVISION:PATH`, which is from the root unless it begins `./`."""
    name = word.rpartition(":")[2] if ":" in word and len(word) < 1000 else ""
    if name and not name.startswith(("./", "../")):
        try:
            folder = Repository.holding(folder).root
        except Refusal:
            return []
    path = os.path.join(folder, name)
    is_path = os.path.lexists(path) or ("/" in name and os.path.isdir(os.path.dirname(path)))
    return [path] if name and name[0] != "/" and is_path else []


def _paths(word: str, folders: list[str], *, is_output: bool) -> list[str]:
    if word[0] in "->" or len(word) > 1000 or "://" in word or not word.strip("/0123456789"):
        return []
    if word[0] == "$":  # Often the repository's root.
        word = word.partition("/")[2]
    if not word or "$" in word or word == "/dev/null":
        return []
    paths = [os.path.join(folder, os.path.expanduser(word)) for folder in folders]
    if there := [path for path in paths if os.path.lexists(path)]:
        return there
    if "*" in word and " " not in word:
        import glob
        from itertools import islice

        return list(islice(glob.iglob(paths[0]), MOST_PATHS))
    if is_output:
        return paths[:1]
    # `file.py:12` and `file.py::test` name the file. One that is not here may be new, or be where
    # an unreported `workdir` put the command.
    name = word.partition(":")[0]
    is_path = ("/" in name and " " not in name) or re.fullmatch(r"[\w.-]*\w\.[a-z]{1,5}", name)
    return [os.path.join(folders[0], name)] if is_path else []
