import random

import pytest

from memtui.store.entries import entry_file
from memtui.store.text import front_matter
from memtui.store.text.plain import restored, visible

FILE = ".memory/scopes/a.md"
CLEAN = """---
id: abcd1234
type: rule
title: No
tags: [no, '12:30']
stale_after: 2027-03-25
---
Text
"""
PIECES = [*"ab :#-'\"[]{},*&!|>%@`\\\n\té日😀\x1b\x85\u2028", "no", "null", "---", "12:30", ": "]


def read(text):
    return entry_file.read(FILE, text if isinstance(text, bytes) else text.encode())._replace(
        digest=""
    )


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        "\n\n" + CLEAN.replace("\n", "  \n\n"),
        "# My note\n\n" + CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("type: rule", "Type: RULE").replace("abcd", "ABCD"),
        CLEAN.replace("stale_after", "Stale-After"),
        CLEAN.replace("[no, '12:30']", "no, 12:30"),
        *(
            CLEAN.replace("2027-03-25", date)
            for date in ("25.03.2027", "3/25/2027", "March 25, 2027", "2027/3/25", "2027年3月25日")
        ),
    ],
)
def test_as_people_save_it(saved):
    assert read(saved) == read(CLEAN)
    assert (read(saved).title, read(saved).tags) == ("No", ("no", "12:30"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("---\ntype: fact\nType: rule\n---\nx", "line 3: the key `type` appears twice"),
        ("---\ntitle: a: b\n---\nx", "line 2: not valid YAML"),
        ("---\ntype: opinion\n---\nx", "not 'opinion'"),
        ("---\nstale_after: 01/02/2027\n---\nx", "more than one date"),
        ("---\nid: ../x\n---\nx", "not an id"),
        ("---\ntype: rule\nforbid: {content: '('}\n---\nx", "regular expression"),
        ("---\ntype: rule\nforbid: {edits: true}\n---\nx", "forbid.edits"),
        ("---\nforbid: {edit: true}\n---\nx", "only a rule"),
        ("---\na: &a [x]\nb: [*a, *a]\n---\nx", "aliases"),
        ("---\na: " + "[" * 50 + "\n---\nx", "nested"),
        ("---\nid: abcd1234\nx", "no closing"),
        ("\n", "needs some text"),
        ("café".encode("latin-1"), "not UTF-8"),
    ],
)
def test_what_cannot_be_read_is_withheld_with_the_cause(text, cause):
    assert read(text).status == "withheld"
    assert cause in read(text).problem


def test_rules_in_a_bare_file_are_not_front_matter():
    text = "Heading\n---\nSome: text\n\n---\nMore"
    assert read(text).body == text


def test_any_value_survives_a_rewrite_and_other_keys_are_untouched():
    rng = random.Random(2)

    def value(depth=0):
        if depth < 2 and rng.random() < 0.4:
            items = [value(depth + 1) for _ in range(rng.randint(1, 3))]
            return items if rng.random() < 0.5 else {f"k{n}": v for n, v in enumerate(items)}
        return "".join(rng.choices(PIECES, k=rng.randint(1, 6)))

    head = "# é😀\nblock: |\n  one\n\n# mine\nlist:\n  - a  # first\n  # why\n  - b\nkept: [x]\n"
    expected = front_matter.read(head)
    for _ in range(400):
        key, new = rng.choice(["block", "list", "id", "title", "why"]), rng.choice([None, value()])
        head = front_matter.change(head, {key: new}, entry_file.KEYS)
        expected = {k: v for k, v in (expected | {key: new}).items() if v is not None}
        assert front_matter.read(front_matter.split(f"---\n{head}---\n").head) == expected
        assert all(kept in head for kept in ("# é😀\n", "# mine\n", "# why\n", "kept: [x]\n"))


def test_no_bytes_make_the_reader_raise():
    rng = random.Random(3)
    for _ in range(1500):
        text = list(CLEAN)
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(text))
            text[at : at + rng.randint(0, 3)] = rng.choice([*PIECES, "\nsources:", "\nverified: "])
        entry = read("".join(text))
        assert (entry.status == "withheld") == bool(entry.problem)


def test_hidden_characters_are_spelled_out_and_scripts_that_need_them_are_not():
    hidden = "a\x1b[2J\u202e\u200bb\u200d\U000e0041"
    assert visible(hidden) == "a‹U+001B›[2J‹U+202E›‹U+200B›b‹U+200D›‹U+E0041›"
    assert restored(visible(hidden)) == hidden
    for text in ("👩\u200d💻 ⚠\ufe0f", "می\u200cخواهم", "tab\tand\nline"):
        assert visible(text) == text
