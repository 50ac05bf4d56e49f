"""How many random secrets are removed, and how much real text is changed or refused.

From `tests/`: `python -m benchmarks.secrets [FOLDER...] [--show]`. A folder holds Markdown files
and Claude Code transcripts (`*.jsonl`), at any depth. `--show` prints each miss and changed line.
"""

import argparse
import json
import random
import time
from collections import Counter
from pathlib import Path

from memtui.agents.transcripts.claude import ClaudeReader
from memtui.store.text.secrets import Redactor, redactions, sure
from support import secret_forms


def recall(name, forms, show):
    tried, missed = Counter(), Counter()
    for form, kind, text, secret in secret_forms.samples(forms, random.Random(13), 40):
        tried.update([kind])
        clean = Redactor().text(text)
        if not secret_forms.is_gone(secret, form, clean):
            missed.update([kind])
            if show:
                print(f"  missed {text!r} -> {clean!r}")
    removed = 1 - missed.total() / tried.total()
    print(f"{name} forms: {removed:.2%} of {tried.total():,} wholly removed")
    print("  " + "; ".join(f"{kind} {1 - missed[kind] / tried[kind]:.1%}" for kind in tried))


def documents(folder):
    return [path.read_text(errors="replace") for path in sorted(folder.rglob("*.md*"))]


def moments(folder):
    """What capture reads: messages, commands, paths and the output of failures. Each once."""
    texts = {}
    for path in sorted(folder.rglob("*.jsonl")):
        reader = ClaudeReader({})
        for line in path.read_bytes().splitlines():
            try:
                for moment in reader.read(json.loads(line)):
                    failure = moment.failure if moment.result == "failed" else ""
                    texts |= {moment.text: None, failure: None}
            except (LookupError, TypeError, AttributeError, ValueError):
                continue
    return [text for text in texts if text]


def harm(name, texts, show):
    if not texts:
        return
    began = time.process_time()
    cleaned = [Redactor(keep_lines=True).text(text) for text in texts]
    middle = time.process_time()
    refused = [(text, secret) for text in texts for secret in sure(text)]
    ended = time.process_time()
    pairs = [
        pair
        for text, clean in zip(texts, cleaned, strict=True)
        for pair in zip(text.split("\n"), clean.split("\n"), strict=True)
        if pair[0].strip()
    ]
    changed = [(line, clean) for line, clean in pairs if line != clean]
    size = sum(map(len, texts)) / 1e6
    print(
        f"{name}: {len(pairs):,} lines, {len(changed) / len(pairs) * 10_000:.1f} in 10,000 changed "
        f"({len(changed)}), {len(refused)} sure; {size / (middle - began):.1f} MB/s to redact, "
        f"{size / (ended - middle):.1f} MB/s for sure ones"
    )
    if show:
        for line, clean in dict.fromkeys(changed):
            start = (redactions(clean) or [(0, 0)])[0][0]
            print(f"  changed {line[max(start - 45, 0) : start]}⟦{line[start : start + 70]}")
        for text, secret in refused:
            print(f"  sure {text[max(secret.start - 40, 0) : secret.end][:130]!r}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    if not arguments.folders:
        recall("Tuned", secret_forms.TUNED.rstrip() + secret_forms.LAID_OUT, arguments.show)
        recall("Held-out", secret_forms.HELD_OUT, arguments.show)
    for folder in arguments.folders:
        harm(f"{folder.name}, documents", documents(folder), arguments.show)
        harm(f"{folder.name}, sessions", moments(folder), arguments.show)


if __name__ == "__main__":
    main()
