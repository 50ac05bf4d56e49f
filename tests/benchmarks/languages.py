"""Measures search in other languages, with model-written queries.

The data is a checkout of tldr-pages/tldr, which was used for tuning, or of heroku/12factor, which
was held out. A query is answered if one of the first three results comes from its page.
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks import retrieval, stores
from benchmarks.timing import PROGRAM
from memtui.store.repo.place import Place

MOST_PAGES = 300


def commands(data, language, wanted):
    """The prose of each page, with its command: the wanted ones, and evenly spaced others."""
    folder = data / f"pages.{language}"
    texts = {path.stem: path.read_text() for path in sorted(folder.glob("common/*.md"))}
    own = [name for name, text in texts.items() if "`tldr " not in text]
    names = {*own[:: len(own) // MOST_PAGES + 1], *(wanted & set(own))}

    def prose(text):
        lines = (line for line in text.split("\n") if "<http" not in line)
        return "\n".join(line[2:] for line in lines if line.startswith(("> ", "- ")))

    return {prose(texts[name]): name for name in sorted(names)}


def chapters(data, language, _wanted):
    """Each paragraph, with its chapter."""
    return {
        paragraph.strip(): path.stem
        for path in sorted((data / "content" / language).glob("*.md"))
        for paragraph in path.read_text().split("\n\n")
        if path.stem != "toc" and paragraph.strip()
    }


def measure(program, root, pages, rows):
    def run(*arguments, input=""):
        options = {"cwd": root, "input": input, "capture_output": True, "text": True}
        return subprocess.run([program, *arguments], **options, check=True).stdout

    tally = Counter()
    for _, page, query in rows:
        if page in pages.values():
            found = [pages.get(hit["body"]) for hit in json.loads(run("search", query, "--json"))]
            tally.update(asked=1, found=int(page in found[:3]), answered=len(found[:1]))
        elif not page:
            run("search", query)
            payload = json.dumps({"session_id": "s", "cwd": str(root), "prompt": query})
            run("hook", "claude", "SessionStart", input=payload)
            pushed = run("hook", "claude", "UserPromptSubmit", input=payload)
            tally.update(off_topic=1, pushed=bool(pushed))
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the checkout")
    parser.add_argument("--program", default=PROGRAM, help="another memtui to measure")
    options = parser.parse_args()
    name, read = (
        ("12factor", chapters) if (options.data / "content").is_dir() else ("tldr", commands)
    )
    queries = Path(__file__).with_name(f"queries_{name}.tsv").read_text()
    rows = [line.split("\t") for line in queries.splitlines()]
    total = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        stores.use_scratch_home(scratch)
        os.environ["MEMTUI_SEMANTIC"] = "0"
        for language in dict.fromkeys(row[0] for row in rows):
            own = [row for row in rows if row[0] == language]
            pages = read(options.data, language, {row[1] for row in own})
            # In a folder, so that only the prompt can bring them to the agent.
            entries = [(f"p{n:07}", Place("tools"), text, {}) for n, text in enumerate(pages)]
            root = retrieval.stored(Path(scratch, language), entries, ["tools/README"])
            tally = measure(options.program, root, pages, own)
            total.update(tally)
            print(f"{language}, {len(pages)} entries: {tally['found']} of {tally['asked']}")
    print(
        f"In the first three: {total['found']} of {total['asked']}; any answer: {total['answered']}"
        f"; pushed for {total['pushed']} of {total['off_topic']} off-topic prompts"
    )


if __name__ == "__main__":
    main()
