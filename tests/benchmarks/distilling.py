"""Precision and recall of the built-in distiller, and the cost of capturing a large transcript."""

import json
import random
import sys

from benchmarks import data, stores
from benchmarks.stores import record
from benchmarks.timing import PROGRAM, once


def turns(folder, scratch):
    for labelled in sorted(folder.glob("distill*/turns.jsonl")):
        turns = [json.loads(line) for line in labelled.read_text().splitlines()]
        root = data.repository(scratch / labelled.parent.name, ["a.txt"], {})
        for turn in turns:
            said = record(turn["id"], "assistant", turn["before"]) + record(
                turn["id"], "user", turn["text"]
            )
            (root / f"{turn['id']}.jsonl").write_text(said)
        data.memtui(root, "capture", *(f"{turn['id']}.jsonl" for turn in turns))
        made = json.loads(data.memtui(root, "distill", "--json"))

        def is_right(proposal, turn):
            quoted = any(data.holds(turn["text"], s["quote"][:25]) for s in proposal["sources"])
            return (
                quoted
                and turn["key"].lower() in proposal["body"].lower()
                and len(proposal["body"]) <= 400
            )

        durable = [turn for turn in turns if turn["durable"]]
        right = sum(any(is_right(proposal, turn) for proposal in made) for turn in durable)
        print(
            f"{labelled.parent.name}: precision {right / len(made):.2f}, "
            f"recall {right / len(durable):.2f}"
        )


def large(_folder, scratch):
    root, rng = data.repository(scratch / "large", ["a.py"], {}), random.Random(1)
    with open(path := scratch / "large.jsonl", "w") as file:
        while file.tell() < 200_000_000:
            id, text = str(file.tell()), " ".join(rng.sample(stores.SENTENCES, 3))
            use = {
                "type": "tool_use",
                "id": id,
                "name": "Bash",
                "input": {"command": f"pytest {id}"},
            }
            result = {
                "type": "tool_result",
                "tool_use_id": id,
                "content": "\n".join(rng.sample(stores.SENTENCES, 40)),
            }
            file.write(record("s", "user", text) * (rng.random() < 0.05))
            file.write(
                record("s", "assistant", [{"type": "text", "text": text}, use])
                + record("s", "user", [result])
            )
    parse = once(
        [
            sys.executable,
            "-c",
            "import json, sys\nfor line in open(sys.argv[1], 'rb'): json.loads(line)",
            path,
        ]
    )
    capture = once([PROGRAM, "capture", path], root)
    other = data.repository(scratch / "weighed", ["a.py"], {})
    peak = once([PROGRAM, "capture", path], other, weigh=True).megabytes
    print(
        f"200 MB transcript: {capture.seconds / parse.seconds:.1f}x "
        f"parsing its lines, {peak:.0f} MB"
    )
