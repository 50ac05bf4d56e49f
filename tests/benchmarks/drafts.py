"""Prints the rules that are drafted in each checkout under a folder, as JSON Lines.

python -m benchmarks.drafts FOLDER [--no-trial] [--requests]    # from tests/
"""

import argparse
import json
import sys
import time
from pathlib import Path

from memtui.agents.drafting import asking, catches
from memtui.store.api import Memory
from memtui.store.errors import Refusal


def drafts(memory, *, tried):
    found = memory.health.drafted_rules()
    caught = catches.of(memory.store, [draft.rule for draft in found]) if tried else {}
    for rule, source, words in found:
        about = {"file": source.path, "heading": source.title, "words": words}
        about |= {"forbid": rule.forbid, "scope": rule.scope, "match": rule.match}
        about |= {"why": rule.why}
        yield about | ({"caught": caught[rule.id].record()} if tried else {})


def requests(memory):
    for call in asking.to_send(memory.store, memory.catalog()).calls:
        yield {"request": call.text}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--no-trial", action="store_true", help="do not try the drafts")
    parser.add_argument("--requests", action="store_true", help="print what --agent would send")
    given = parser.parse_args()
    for checkout in sorted(git.parent for git in given.folder.glob("*/.git")):
        began = time.monotonic()
        try:
            memory = Memory.open(checkout, mine=False).pinned()
            rows = [
                *(requests(memory) if given.requests else drafts(memory, tried=not given.no_trial))
            ]
        except Refusal as refusal:
            print(f"{checkout.name}: {refusal}", file=sys.stderr)
            continue
        for row in rows:
            print(json.dumps({"repo": checkout.name} | row), flush=True)
        print(f"{checkout.name}: {len(rows)} in {time.monotonic() - began:.1f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
