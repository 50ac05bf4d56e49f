"""Hypothesis as this suite runs it: the same examples each time, and nothing left on disk."""

import atexit
import json
import os
import shutil
import tempfile

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.internal.conjecture import providers

from support.repo import Repo

# Even with no database, Hypothesis keeps caches, by default in the current folder.
_HOME = tempfile.mkdtemp(prefix="memtui-hypothesis-")
set_hypothesis_home_dir(_HOME)
atexit.register(shutil.rmtree, _HOME, ignore_errors=True)
# It also draws on the literals of whichever modules are loaded, so the examples would depend on
# which tests ran before. There is no setting for that.
providers.is_local_module_file = lambda path: False

EFFORT = int(os.environ.get("MEMTUI_TEST_EFFORT", "1"))
"""Multiplies the examples. Above 1, the fault tests also try every step and every pairing."""

ODD = [None, True, 0, -1, 1.5, 1e300, "", " ", "{", "\0", "\ud800", "../..", "~\0", "x" * 5000]
ODD += [[], {}, [None], [[]], ["a", 1], {"a": None}, "0001-01-01T00:00+05:00", '{"a":' * 2000]
MARKS = [*"\n\t #-*`[]{}|:,\"'\\@!/<>&~·\0\x85\u2028", "---\n", "```", "<!--", "-->", "..", "**"]
MARKS += ["\n- ", "\n# ", "9" * 5000, "\\ud800", "0000-00-00", "<!-- memtui:end -->\n", "\n\n"]
YAML = [*"ab :#-'\"[]{},*&!|>%@`\\\n\té日😀\x1b\x85\u2028", "no", "null", "---", "12:30", ": "]


def examples(number, **more):
    """Settings for a property. Its fixtures serve all its examples: to write, use `copy_of`."""
    return settings(
        max_examples=number * EFFORT,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        **more,
    )


def copy_of(repo):
    """A repository for one example, so that it fails or passes whatever came before."""
    root = f"{tempfile.mkdtemp()}/{repo.root.name}"
    return Repo(shutil.copytree(repo.root, root, ignore=shutil.ignore_patterns("*.sample")))


def batches(strategy, size):
    """For a command that takes many inputs at once, and costs too much to run for each."""
    return st.lists(strategy, min_size=size, max_size=size)


def joined(pieces, least, most, between=""):
    return st.lists(st.sampled_from(pieces), min_size=least, max_size=most).map(between.join)


def torn(text, marks=MARKS, cuts=(0, 0, 1, 8)):
    """The text with marks put in at up to four places, some of them over what was there."""

    def apply(tears):
        result = text
        for at, mark, cut in tears:
            result = result[:at] + mark + result[at + cut :]
        return result

    places = st.sampled_from(range(len(text) + 1))  # `integers` would favour the start.
    tear = st.tuples(places, st.sampled_from(marks), st.sampled_from(cuts))
    return st.lists(tear, min_size=1, max_size=4).map(apply)


def bent(value):
    """With one value, at any depth, swapped for one of another kind."""
    return st.tuples(st.sampled_from([*_routes(value)]), st.sampled_from(ODD)).map(
        lambda swap: _swapped(value, *swap)
    )


def bent_lines(records):
    """JSON Lines with one record bent, and now and then the text torn too."""
    swaps = st.tuples(st.sampled_from([*_routes(records)][1:]), st.sampled_from(ODD))
    texts = swaps.map(
        lambda swap: "".join(json.dumps(record) + "\n" for record in _swapped(records, *swap))
    )
    is_torn = st.sampled_from([False] * 4 + [True])

    @st.composite
    def lines(draw):
        text = draw(texts)
        return draw(torn(text)) if draw(is_torn) else text

    return lines()


def _routes(value):
    """The keys that lead to the value itself, and to each one inside it."""
    yield ()
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from ((key, *route) for route in _routes(value[key]))


def _swapped(value, route, new):
    if not route:
        return new
    copy = value.copy()
    copy[route[0]] = _swapped(value[route[0]], route[1:], new)
    return copy
