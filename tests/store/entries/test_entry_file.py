import pytest

from memtui.store.entries import entry_file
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


def test_hidden_characters_are_spelled_out_and_scripts_that_need_them_are_not():
    hidden = "a\x1b[2J\u202e\u200bb\u200d\U000e0041"
    assert visible(hidden) == "a‹U+001B›[2J‹U+202E›‹U+200B›b‹U+200D›‹U+E0041›"
    assert restored(visible(hidden)) == hidden
    for text in ("👩\u200d💻 ⚠\ufe0f", "می\u200cخواهم", "tab\tand\nline"):
        assert visible(text) == text
