from hypothesis import given

from memtui.store.entries import entry_file
from support.strategies import YAML, examples, torn

CLEAN = """---
id: abcd1234
type: rule
title: No
tags: [no, '12:30']
stale_after: 2027-03-25
---
Text
"""
TORN = torn(CLEAN, [*YAML, "\nsources:", "\nverified: "], cuts=range(4)).map(str.encode)


@examples(400)
@given(TORN)
def test_no_bytes_make_the_reader_raise(data):
    entry = entry_file.read(".memory/scopes/a.md", data)
    assert (entry.status == "withheld") == bool(entry.problem)
