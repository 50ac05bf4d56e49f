"""What hooks deliver and what search finds, with each signal's share and the cases lost."""

import json
import os
import re
import sqlite3
from collections import Counter
from statistics import mean

from benchmarks import data, stores
from memtui.store.entries import entry_file
from memtui.store.entries.origin import STORE
from memtui.store.formats.host_files import owner
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.search.for_task import for_task
from memtui.store.search.needs import needs
from memtui.store.search.searcher import Searcher
from memtui.store.search.semantic import models
from memtui.store.slices import slice_text
from memtui.store.slices.select import read_slice
from memtui.store.storage.store import Store


def modes():
    """Keywords alone, then with meaning if the model is at hand."""
    os.environ["MEMTUI_SEMANTIC"] = "0"
    yield "keywords"
    del os.environ["MEMTUI_SEMANTIC"]
    if not models.turned_off() and models.on_disk(models.EMBEDDER):
        yield "with meaning"


def searcher_for(root):
    searcher = Searcher(Store.open(str(root)))
    searcher.refresh()
    searcher.use_meaning()
    searcher.fill()
    return searcher


def hooked(root, session, event, cwd="", **payload):
    payload = {"session_id": session, "cwd": str(root / cwd), **payload}
    answer = data.memtui(root, "hook", "claude", event, input=json.dumps(payload))
    return json.loads(answer)["hookSpecificOutput"]["additionalContext"] if answer else ""


def stored(root, entries, paths=()):
    """`entries` are each an id, a place, a body and other fields."""
    files = {
        f"{STORE.live_folder(place.scope)}/{id}.md": entry_file.rewrite(
            "", {"id": id, "match": place.match, **fields}, body
        )
        for id, place, body, fields in entries
    }
    return data.repository(root, paths, files)


def adopted(folder, scratch):
    for project in data.unpacked(folder, "delivery", scratch):
        files = data.files_of(project / "files")
        root = data.repository(scratch / project.name, data.tree_of(project), files)
        data.memtui(root, "import")
        data.memtui(root, "approve", "--all")
        # Hooks leave out what a host loads by itself, and sync keeps files that others point to.
        stores.git(root, "rm", "-q", "--", *files)
        yield project, files, root


def hooks(folder, scratch):
    for project, files, root in adopted(folder, scratch):
        store = Store.open(str(root))
        # These are Claude Code's hooks, and Cursor's rules are for Cursor alone.
        tasks = [t for t in data.tasks_of(project) if owner(t.get("source") or "") != "cursor"]
        for mode in modes():
            searcher_for(root)
            hits, sent, native, chatter = [], 0, 0, 0
            for task in tasks:
                session = f"{mode} {task['id']}"
                text = hooked(root, session, "SessionStart")
                if not task["needle"]:
                    hooked(root, session, "PostToolUse")  # Whatever the start had no room for.
                    chatter += bool(
                        hooked(root, session, "UserPromptSubmit", prompt=task["prompt"])
                    )
                    continue
                text += hooked(root, session, "UserPromptSubmit", prompt=task["prompt"])
                read = {"tool_name": "Read", "tool_input": {"file_path": str(root / task["path"])}}
                text += hooked(root, session, "PreToolUse", **read)
                text += hooked(root, session, "PostToolUse", **read)
                hits.append(data.holds(text, task["needle"]))
                entries = read_slice(store, RepoPath(task["path"], False)).entries
                sources = {
                    s["resource"].partition("#")[0]
                    for e in entries
                    if e.type != "skill" and "claude" in (e.agents or ["claude"])
                    for s in e.sources[:1]
                }
                sent, native = (
                    sent + len(text.encode()),
                    native + sum(len(files[f].encode()) for f in sources),
                )
                if not hits[-1]:
                    print(f"  lost {task['id']}")
            print(
                f"hooks, {project.name}, {mode}: coverage {mean(hits):.2f} of {len(hits)} for "
                f"{sent / native:.2f}x the native bytes; {chatter} pushes for small talk"
            )


def budget(folder, scratch):
    for project, _, root in adopted(folder, scratch):
        tasks = data.tasks_of(project)
        for mode in modes():
            searcher = searcher_for(root)
            lost, shares = [], Counter()
            for task in (task for task in tasks if task["needle"]):
                whole = read_slice(searcher.store, RepoPath(task["path"], False))
                room = slice_text.size(slice_text.render(whole)) // 4
                found = for_task(searcher.store, whole, task["prompt"], "", room)
                hits = needs(searcher.store, found._replace(entries=whole.entries), task["prompt"])
                lost += [task["id"]] * (
                    not data.holds(slice_text.render(found, room), task["needle"])
                )
                for entry in found.entries:
                    shares.update(
                        {name: abs(value) for name, value in hits[entry.id].signals.items()}
                    )
            real = [task for task in tasks if task["needle"]]
            noisy = [
                t["prompt"] for t in tasks if not t["needle"] and searcher.search(t["prompt"]).hits
            ]
            answered = mean(bool(searcher.search(task["prompt"]).hits) for task in real)
            signals = ", ".join(
                f"{name} {value / shares.total():.0%}" for name, value in shares.most_common(5)
            )
            print(
                f"quarter budget, {project.name}, {mode}: coverage "
                f"{1 - len(lost) / len(real):.2f} ({signals})"
            )
            print(
                f"  lost {' '.join(lost)}\n  search answers {answered:.0%} of "
                f"tasks, and of the none prompts: {noisy}"
            )


def pathrule(folder, scratch):
    folder = folder / "pathrule-fastify"
    records = json.loads((folder / "knowledge.json").read_text())["items"]
    paths = (folder / "fastify-v5.8.5-TREE.txt").read_text().split()
    entries = []
    for number, record in enumerate(records):
        targets = [RepoPath(path.strip("/"), "." not in path) for path in record["node_paths"]]
        paths += [target.path + "/.keep" * target.is_folder for target in targets]
        fields = {"title": record["title"], "type": record["kind"].replace("memory", "fact")}
        fields |= {
            "priority": record.get("priority", "").replace("medium", ""),
            "why": record.get("description"),
        }
        entries.append((f"r{number:07}", Place.of(targets), record["body"], fields))
    root = stored(scratch / "fastify", entries, paths)
    (session,) = json.loads((folder / "sessions.json").read_text())
    for mode in modes():
        searcher_for(root)
        text, lost, wanted = hooked(root, mode, "SessionStart", "lib"), [], 0
        for prompt in session["prompts"]:
            text += hooked(root, mode, "UserPromptSubmit", "lib", prompt=prompt["text"])
            offered = "".join(
                r["body"] for r in records if r["kind"] == "skill" and r["title"] in text
            )
            lost += [f for f in prompt.get("knowledge_only_facts", ()) if f not in text + offered]
            wanted += len(prompt.get("knowledge_only_facts", ()))
        print(
            f"pathrule, {mode}: {wanted - len(lost)} of {wanted} facts in "
            f"{len(text.encode()) / 39_264:.1%} of the dump; lost {lost}"
        )


def recall(name, scratch, collections, k):
    """`collections` are each a dict of texts, and questions with the keys that answer them."""
    results = {}
    for number, (texts, questions) in enumerate(collections):
        ids = {f"d{n:07}": key for n, key in enumerate(texts)}
        root = stored(
            scratch / f"{name}{number}", [(id, Place(), texts[key], {}) for id, key in ids.items()]
        )
        plain = sqlite3.connect(":memory:")
        plain.execute("CREATE VIRTUAL TABLE t USING fts5 (id UNINDEXED, body, tokenize = porter)")
        plain.executemany(
            "INSERT INTO t VALUES (?, ?)", [(id, texts[key]) for id, key in ids.items()]
        )

        def score(mode, find, ids=ids, questions=questions):
            for question, gold in questions:
                share = len({ids[id] for id in find(question)} & set(gold)) / len(set(gold))
                results.setdefault(mode, []).append((share, question))

        def by_fts(question, plain=plain):
            words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
            return [
                row[0]
                for row in plain.execute("SELECT id FROM t(?) ORDER BY rank LIMIT ?", (words, k))
            ]

        score("plain FTS5", by_fts)
        for mode in modes():
            searcher = searcher_for(root)
            score(
                mode,
                lambda question, s=searcher: [
                    hit.entry.id for hit in s.search(question, limit=k).hits
                ],
            )
    base = mean(share for share, _ in results["plain FTS5"])
    for mode, shares in results.items():
        value = mean(share for share, _ in shares)
        print(
            f"{name}, {mode}: recall@{k} {value:.3f} "
            f"({value / base:.2f}x) on {len(shares):,} questions"
        )
    print("  lost, for example:", [question for share, question in shares if not share][:4])


def devmembench(folder, scratch):
    sessions, questions = (
        json.loads((folder / "devmembench" / f"{n}.json").read_text())
        for n in ("sessions", "questions")
    )
    texts = {s["sessionId"]: "\n\n".join(m["content"] for m in s["messages"]) for s in sessions}
    asked = [(q["question"], q["haystackSessionIds"]) for q in questions if q["haystackSessionIds"]]
    recall("devmembench", scratch, [(texts, asked)], 5)


def locomo(folder, scratch):
    if not (folder / "locomo10.json").exists():
        print("locomo: no locomo10.json in the data folder")
        return
    collections = []
    for sample in json.loads((folder / "locomo10.json").read_text()):
        sessions = (turns for turns in sample["conversation"].values() if isinstance(turns, list))
        texts = {t["dia_id"]: f"{t['speaker']}: {t['text']}" for turns in sessions for t in turns}
        asked = [
            (q["question"], [e for e in q["evidence"] if e in texts])
            for q in sample["qa"]
            if q["category"] != 5
        ]
        collections.append((texts, [pair for pair in asked if pair[1]]))
    recall("locomo", scratch, collections, 10)
