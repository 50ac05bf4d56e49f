import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.store.formats import decision_records, docs_memory, notes, records
from support.strategies import examples


def said(reading):
    return [(found.fields["title"], found.body) for found in reading.candidates]


def test_a_decision_keeps_its_options_however_long():
    body = f"### Option A\n\n{'Generate. ' * 500}\n\n### Option B\n\nWait.\n\n### Decision\n\nB."
    assert said(decision_records.read_log(f"# Log\n\n## Events\n\n{body}\n")) == [
        ("Log › Events", body)
    ]


def test_numbered_decisions_are_cut_out_of_their_group_but_not_apart():
    text = "## Rejected\n\n### D-1 SVN\n\n- Old\n- Slow\n\n### D-2 CVS\n\nOlder.\n"
    assert said(decision_records.read_log(text)) == [
        ("Rejected › D-1 SVN", "- Old\n- Slow"),
        ("Rejected › D-2 CVS", "Older."),
    ]


def test_an_item_keeps_its_lead_in_and_a_row_its_head():
    facts = docs_memory.read_facts("## Old\n\nNone of this holds now.\n\n- Port 80\n- Euros\n")
    assert [body for _, body in said(facts)] == [
        "None of this holds now.\n\nPort 80",
        "None of this holds now.\n\nEuros",
    ]
    head = "| Decision | Why |\n|---|---|\n"
    rows = decision_records.read_log(f"{head}| React | hiring |\n| Go | speed |\n")
    assert [body for _, body in said(rows)] == [
        f"{head}| React | hiring |",
        f"{head}| Go | speed |",
    ]


@pytest.mark.parametrize(
    "body", ["- Push\n- Skip\n\nNever do those.", "1. Stop\n2. Start", "- A\n\n```\nb\n```\n\n- C"]
)
def test_a_list_that_may_not_be_records_stays_whole(body):
    assert said(notes.read_lessons(f"# Lessons\n\n{body}\n")) == [("Lessons", body)]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("# T\n\n| | |\n|---|---|\n| Status | Deprecated |\n| By | Ada |\n", "Deprecated"),
        ("# T\n\n| Date | Status | By |\n|-|-|-|\n| today | Rejected | Ada |\n", "Rejected"),
        ("# T\n\n## Status\n\n~~Accepted~~ Superseded\n", "~~Accepted~~ Superseded"),
        ("# T\n\n## Status\n\nAccepted\n\nSuperceded by [2](2.md)\n", "Accepted; Superceded by 2"),
        ("# T\n\n> Withdrawn in May.\n\n**Status:** Accepted\n", "Accepted; Withdrawn in May."),
        ("---\nstatus: done\nsuperseded_by: 7\n---\n# T\n", "done; superseded_by 7"),
        ("# T\n\n## Tila\n\nHylätty\n", "Tila: Hylätty"),
        ("# T\n\n* Durum: Reddedildi\n", "Durum: Reddedildi"),
    ],
)
def test_a_records_title_quotes_its_status_and_nothing_retires_it(text, status):
    text += f"\n## Next\n\n{'Words. ' * 20}\n"
    (found,) = decision_records.read_record("docs/adr/1-t.md", text).candidates
    assert found.fields == {"type": "reference", "title": f"T [{status}]"}
    assert found.body == text[text.index("# T") :].strip()
    assert text.split("\n")[found.section.first - 1] == "# T"


@pytest.mark.parametrize(
    "rest", ["", "\n**Consequences**\n\nFew.\n", "\n## Next\n\nMore.\n" + "Words. " * 20]
)
def test_wrapped_prose_is_not_quoted_as_a_status(rest):
    text = "# T\n\n" + "".join(
        f"We keep download {n} in shared storage, outside\n" for n in range(6)
    )
    (found,) = decision_records.read_record("docs/adr/1-t.md", text + rest).candidates
    assert found.fields["title"] == "T"


SHAPES = ["{}", "- {}", "  - {}", "1. {}", "{}:", "> {}", "```\n{}\n```", "    {}", "| {} |"]
SHAPES += ["", "", "# {}", "## {}", "### D-1 {}", "- 2026-01-02 {}", "|-|", "<guide>", "<!-- -->{}"]


@examples(200)
@given(st.lists(st.sampled_from(SHAPES), min_size=4, max_size=16), st.booleans())
def test_no_word_of_any_log_is_lost(shapes, every_item):
    words = [f"w{n:02}" for n in range(len(shapes))]
    # A title with nothing below it is an empty file's, and no record.
    text = "\n".join(["Top.", *map(str.format, shapes, words), "", "End."])
    found = records.cut(text, every_item=every_item)
    kept = " ".join(f"{record.trail} {record.lead_in} {record.text}" for record in found)
    assert [word for word in words if word in text and word not in kept] == [], text
