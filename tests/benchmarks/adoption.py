"""How much of real files an import keeps, and how well `--split` narrows one long file."""

import json
import re
import statistics
import time

from benchmarks import data
from benchmarks.timing import bare_python
from memtui.store.slices import slice_text
from memtui.store.slices.select import read_slice
from memtui.store.storage.store import Store


def content_lines(text):
    """Not front matter, comments, headings, rules, fences or bare tags."""
    text = re.sub(r"(?s)\A---\n.*?\n---\n|<!--.*?-->", "", text)
    for line in text.split("\n"):
        line = re.sub(r"^\s*(?:[-*+]|\d+\.)\s+", "", line).strip()
        if re.search(r"\w", line) and not re.fullmatch(r"#+ .*|```.*|</?\w+>|<a id.*|@\S+", line):
            yield line


def strings(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)
    elif isinstance(value, str):
        yield value


def imports(folder, scratch):
    kept = total = again = 0
    for project in data.unpacked(folder, "memory-files", scratch):
        files = data.files_of(project)
        root = data.repository(scratch / "import" / project.name, [], files)
        proposals = json.loads(data.memtui(root, "import", "--json"))
        again += len(json.loads(data.memtui(root, "import", "--json")))
        fields = ([p.get(key) for key in ("body", "title", "why", "tags")] for p in proposals)
        said = " ".join(re.sub(r"[*`]", "", " ".join(strings(list(fields)))).split())
        for name, text in files.items():
            lines = list(content_lines(text))
            if name.endswith(".jsonl"):
                lines = [s for line in lines for s in strings(json.loads(line)) if " " in s]
            lost = [
                line
                for line in lines
                if not data.holds(said, re.sub(r"[*`]", "", line).rstrip(":：."))
            ]
            kept, total = kept + len(lines) - len(lost), total + len(lines)
            for line in lost:
                print(f"  lost in {project.name}/{name}: {line[:80]}")
    print(f"import: {kept / total:.2%} of {total:,} content lines; a second import adds {again}")


def unsplit(folder, scratch):
    for project in data.unpacked(folder, "delivery", scratch):
        files = data.files_of(project / "files")
        ordered = sorted(files, key=lambda name: (name.count("/"), name))
        joined = "\n\n".join(re.sub(r"(?s)\A---\n.*?\n---\n", "", files[name]) for name in ordered)
        root = data.repository(scratch / "unsplit" / project.name, data.tree_of(project), {})
        (root / "AGENTS.md").write_text(joined)
        data.memtui(root, "import", "--split", "AGENTS.md")
        data.memtui(root, "approve", "--all")
        (root / "AGENTS.md").unlink()  # Or it would be delivered in place as well.
        store, hits, sizes = Store.open(str(root)), [], []
        for task in (task for task in data.tasks_of(project) if task["needle"]):
            text = slice_text.render(
                read_slice(store, store.repository.resolve(task["path"], str(root)))
            )
            hits.append(data.holds(text, task["needle"]))
            sizes.append(len(text.encode()) / len(joined.encode()))
            if not hits[-1]:
                print(f"  missed {task['id']}: {task['source']} at {task['path']}")
        print(
            f"unsplit, {project.name}: coverage {statistics.mean(hits):.2f} "
            f"at {statistics.mean(sizes):.0%} of the bytes"
        )

        root = data.repository(scratch / "whole" / project.name, data.tree_of(project), files)
        unit, began = bare_python().seconds, time.perf_counter()
        data.memtui(root, "import")
        data.memtui(root, "approve", "--all")
        print(f"import and approve, {project.name}: {(time.perf_counter() - began) / unit:.0f}x")
