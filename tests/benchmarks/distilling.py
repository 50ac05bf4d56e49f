"""The cost of capturing a large transcript, and of distilling many sessions."""

import random
import sys

from benchmarks import data, stores
from benchmarks.stores import record
from benchmarks.timing import PROGRAM, once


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


def many(_folder, scratch):
    seconds = []
    for sessions in (200, 2000):
        root, rng = data.repository(scratch / str(sessions), ["a.py"], {}), random.Random(1)
        (folder := scratch / f"transcripts-{sessions}").mkdir()
        for id in map(str, range(sessions)):
            said = [f"No, {sentence}" for sentence in rng.sample(stores.SENTENCES, 10)]
            said += [f"From now on, keep the table {name}{id} sorted." for name in "abc"]
            (folder / f"{id}.jsonl").write_text("".join(record(id, "user", text) for text in said))
        data.memtui(root, "capture", folder)
        seconds.append(once([PROGRAM, "distill"], root).seconds)
    print(f"Ten times the sessions take {seconds[1] / seconds[0]:.1f} times as long to distil")
