"""Measures `distill --agent` on real sessions, with a model that is run by other means.

`ask` makes a repository for each one in DATA's `labels.jsonl`, as it was before its first labelled
session, and writes what `--dry-run` prints to OUT/NAME/N.txt. Put a model's answer beside each, as
N.json. `score` then files the answers, writes OUT/NAME/judge.md for whoever labels the proposals,
and counts the durable turns that one of them quotes.
"""

import argparse
import json
import runpy
import tempfile
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

from benchmarks import data, stores
from benchmarks.stores import git
from memtui.agents.distilling import distill, requests
from memtui.store.api import Memory
from memtui.store.storage import sessions


def ask(name, labels, clone, out, _turns):
    git(out.parent, "clone", "-q", "--shared", "--no-checkout", clone, out / "repo")
    for number, label in enumerate(labels):
        suffix = Path(label["path"]).suffix
        (out / f"session-{number}{suffix}").write_text(text_of(clone, label))
    root = out / "repo"
    data.memtui(root, "capture", *sorted(out.glob("session-*")))
    first = min(note.started for note in sessions.notes(Memory.open(root).repository))
    before = git(root, "rev-list", "-1", "--first-parent", f"--before={first}", "HEAD").strip()
    git(
        root,
        "checkout",
        "-q",
        before or git(root, "rev-list", "--max-parents=0", "HEAD").split()[0],
    )
    asked = requests.to_send(Memory.open(root).store, 4_000_000)
    for number, call in enumerate(asked.calls):
        (out / f"{number}.txt").write_text(call.text)
    print(f"{name}: {asked.describe('the model')}")


def score(name, labels, clone, out, turns):
    memory = Memory.open(out / "repo")
    for note in sessions.notes(memory.repository):  # They would be there once the sessions ended.
        for file in note.files:
            (out / "repo" / file).parent.mkdir(parents=True, exist_ok=True)
    asked = requests.to_send(memory.store, 4_000_000)
    answers = [(out / f"{number}.json").read_text() for number in range(len(asked.calls))]
    with patch("memtui.agents.distilling.agent_cli.ask", side_effect=answers):
        done = distill.by_agent(memory.store, "claude", asked, 1, print)
    durable = [
        [said for role, said in turns(label["format"], text_of(clone, label)) if role == "user"][n]
        for label in labels
        for n in label["durable"]
    ]
    quotes = [source["quote"] for entry in done.entries for source in entry.sources]
    found = sum(any(data.holds(turn, quote) for quote in quotes) for turn in durable)
    print(f"{name}: {done.summary}; {found} of {len(durable)} durable turns quoted", *done.notes)
    proposals = [
        f"## P{n}\n\n{entry.body}\n\nType: {entry.type}. Scope: {entry.place}. For: {entry.origin}."
        f"\nWhy: {entry.why}\nQuote: {entry.sources[0]['quote']}\n"
        for n, entry in enumerate(done.entries)
    ]
    labelled = [f"## D{n}\n\n{turn[:3000]}\n" for n, turn in enumerate(durable)]
    (out / "judge.md").write_text("\n".join(proposals + labelled))


def text_of(clone, label):
    return git(clone, "show", f"{label['commit']}:{label['path']}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("ask", "score"))
    parser.add_argument("data", type=Path, help="holds labels.jsonl and extract.py")
    parser.add_argument("out", type=Path)
    parser.add_argument("clones", nargs="+", type=Path, help="each is named as its repository is")
    options, labels = parser.parse_args(), defaultdict(list)
    for line in (options.data / "labels.jsonl").read_text().splitlines():
        labels[(label := json.loads(line))["repo"].partition("/")[2]].append(label)
    turns = runpy.run_path(str(options.data / "extract.py"))["turns"]
    with tempfile.TemporaryDirectory() as scratch:
        stores.use_scratch_home(scratch)
        for clone in options.clones:
            (out := options.out.resolve() / clone.name).mkdir(parents=True, exist_ok=True)
            step = ask if options.step == "ask" else score
            step(clone.name, labels[clone.name], clone.resolve(), out, turns)


if __name__ == "__main__":
    main()
