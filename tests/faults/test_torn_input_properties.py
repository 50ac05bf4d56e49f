"""Whatever a reader is given, it has a result or a clear refusal."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.agents.impact import measuring
from memtui.store.entries import cases
from memtui.store.errors import Refusal
from memtui.store.repo import layout
from memtui.store.storage.store import parse_config
from support import transcripts
from support.parsers import PARSERS
from support.strategies import examples, joined, torn


@pytest.mark.parametrize("name", PARSERS)
def test_any_text(name):
    read, sample, marks = PARSERS[name]

    @examples(25)
    @given(torn(sample, marks) | joined(marks, 0, 12))
    def check(text):
        read(text)

    check()


@pytest.fixture
def counted(repo):
    """A repository in which a captured edit has broken a rule, and that has been counted."""
    repo.add("No zaps.", "--forbid-content", "zap")
    repo.write("AGENTS.md", "# Shop\n\nUse tabs.\n")
    repo.commit()
    edit = {"file_path": "web/a.py", "old_string": "a", "new_string": "zap"}
    transcripts.capture(repo, "Go on", ("Edit", edit, ""), transcripts.ran("ls"))
    assert any(one.offences for one in measuring.measure(repo.memory()).entries)
    return repo


def test_damaged_counts_are_counted_again(counted):
    right = counted.json("report")
    caches = {path: path.read_bytes() for path in sorted((counted.root / layout.COUNTED).iterdir())}

    @examples(3)
    @given(
        st.lists(
            st.tuples(st.floats(0, 1), st.binary(max_size=4), st.booleans()), min_size=4, max_size=4
        )
    )
    def check(tears):
        for (path, data), (part, mark, is_cut) in zip(caches.items(), tears, strict=False):
            at = int(part * len(data))
            path.write_bytes(data[:at] + mark + data[at + 1 :] * (not is_cut))
        assert counted.json("report") == right

    check()


@pytest.mark.parametrize("suffix", ["json", "jsonl", "edits"])
def test_a_torn_session_does_not_stop_the_count(counted, suffix):
    (path,) = (counted.root / layout.SESSIONS).glob(f"*.{suffix}")

    @examples(3)
    @given(torn(path.read_text(), [*'\0\n",]0'], (1, 8, 10_000)))
    def check(text):
        path.write_text(text)
        for cache in (counted.root / layout.COUNTED).iterdir():
            cache.unlink()
        assert "No zaps" in str(counted.json("report"))

    check()


# At this size, each of these once took from ten seconds to many minutes.
REPETITIVE = [
    ("evals", "a." * 200_000 + "a = 1"),
    ("pin", "a." * 200_000 + "a = 1"),
    ("bash", "{1..999}" * 300),
    ("bash", "a=x;" + "a=$a$a;a=$a;b=$a;" * 1000),
    ("github", "[" * 200_000),
    ("github", "".join(f"/src/p{n}/ @t{n}\n" for n in range(3000))),
]


@pytest.mark.parametrize(("name", "text"), REPETITIVE, ids=lambda value: value[:12])
def test_repetitive_text_does_not_hang(name, text):
    PARSERS[name].read(text)


@pytest.mark.parametrize(
    "read", [cases.parse, lambda data: parse_config("", data)], ids=["evals", "config"]
)
def test_a_number_too_long_for_python_is_refused(read):
    with pytest.raises(Refusal, match=r"toml: .*digits"):
        read(b"a = " + b"9" * 5000)
