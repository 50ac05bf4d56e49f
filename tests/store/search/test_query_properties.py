import pytest
from hypothesis import given

from support.strategies import examples, joined

ENTRIES = {
    "parse": "Call `parseConfig` once, at start-up.",
    "errors": "Errors are `FST_ERR_NOT_FOUND` constants from `lib/errors.js`.",
    "codes": "Add new codes at the end of `lib/errors.js`.",
    "migrate": "Migrations run before the deployment.",
    "postgres": "The database is tuned for writes.",
    "chinese": "金额必须使用整数保存。",
    "japanese": "テストは必ず実行してください。",
    "web/pages": "Pages load their data in parallel.",
    "services/billing/data": "Billing data is kept for seven years.",
}


@pytest.fixture(autouse=True)
def filled(repo):
    for name, body in ENTRIES.items():
        repo.write(
            f".memory/scopes/{name}.md", f"---\nid: {name.rpartition('/')[2]}\n---\n{body}\n"
        )


PIECES = [*"\"*^-'\0 {数\udcff", "NEAR(", "AND", "body:", "data"]


@examples(60)
@given(query=joined(PIECES, 1, 8))
def test_any_text_is_a_query(repo, query):
    found = {entry["id"] for entry in repo.json("search", f" {query}")}
    assert found <= {"pages", "data", "chinese", "postgres"}
