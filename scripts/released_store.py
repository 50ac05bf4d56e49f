"""Has a released memtui fill sample repositories, and keeps them in tests/store/released/VERSION/.

    python scripts/released_store.py PATH/TO/bin/memtui

That folder holds a clone that one person curates, and `team/` in it one that works with others.
`files/` is the work tree and `.git/memtui`, `commits.txt` is the history as `git fast-export` gives
it, and `answers.json` is what that release said about them. So that git, linters and coding agents
take no sample for one of this project's own files, a leading dot is spelled `dot-` and every name
ends in `.txt`. All of it is sample data. Ids and times differ on each run.
"""

import json
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

RELEASED = Path(__file__).parent.parent / "tests/store/released"
STATUSES = ("live", "archived", "proposed", "rejected", "set-aside", "withheld")
CACHES = ("*.sqlite*", "*.f32", "*.cache", "*lock")
PRICING = "services/billing/pricing.py"
SESSION = "sample-session"
FILES = {
    "README.md": "# Sample shop\n\nSample data for memtui's tests.\n",
    PRICING: "def round_half_even(cents):\n    return cents\n",
    "services/billing/schema.sql": "-- Sample\n",
    "services/search/query.py": "# Sample\n",
    "tools/seed.py": "# Sample seeds\n",
    "web/routes/[id].tsx": "// Sample\n",
    "AGENTS.md": "# Sample conventions\n\n- Open a pull request for every change.\n"
    "- Write dates as year, month, day.\n\n## Search\n\n"
    "- In `services/search/`, reindex by swapping an alias.\n",
    ".cursor/rules/web.mdc": "---\ndescription: Sample\nglobs: web/**/*.tsx\n---\n"
    "- Components take their colours from the theme.\n",
    ".claude/settings.json": '{"permissions":   {"allow": ["Bash(ls)"]}}\r\n',
}
BY_HAND = """\
---
# A comment, and a key that memtui does not know.
id: byhand01
owner: sample-team
related: [{}]
sources: [{{resource: 'services/billing/schema.sql#L1-L1', quote: Sample}}]
generated: {{by: sample-agent, at: '2026-01-02T10:00:00Z'}}
---
Invoices are numbered.
"""
EXPORTED = {
    "memtui_export": 1,
    "id": "export01",
    "scope": "web",
    "text": "Thumbnails are cached for a week.",
    "events": [{"date": "2026-01-02", "type": "decision", "summary": "Chose a week"}],
}
OUT_OF_DATE = {"memtui_export": 1, "id": "export02", "status": "archived", "text": "We use SOAP."}
TURNS = [
    "Fix the rounding of sample refunds.",
    ("Edit", {"file_path": f"/sample/shop/{PRICING}", "new_string": "cents"}, ""),
    ("Bash", {"command": "pytest services/billing"}, "AssertionError: 101 != 100"),
    "we never log request bodies in this service, they hold card data",
]


class Sample:
    """A repository in which the release sees nothing of this machine but git."""

    def __init__(self, program: Path, root: Path) -> None:
        self.root, self.home = root, root.with_name(f"{root.name}-home")
        self.root.mkdir()
        (self.home / "bin").mkdir(parents=True)
        (self.home / "bin/memtui").symlink_to(program)
        (self.home / "bin/git").symlink_to(shutil.which("git") or "git")
        (self.home / ".gitconfig").write_text("[user]\nname = Sample User\nemail = s@example.com\n")
        self.env = {"HOME": str(self.home), "PATH": f"{self.home}/bin", "LANG": "C.UTF-8"}
        self.env |= {"GIT_CONFIG_NOSYSTEM": "1", "MEMTUI_SEMANTIC": "0"}

    def attempt(self, line: str, input: str = "") -> subprocess.CompletedProcess[str]:
        words, options = shlex.split(line), {"cwd": self.root, "env": self.env, "input": input}
        return subprocess.run(words, capture_output=True, encoding="utf-8", **options)

    def run(self, line: str, input: str = "") -> str:
        done = self.attempt(line, input)
        if done.returncode:
            sys.exit(f"{line}: {done.stderr}")
        return done.stdout

    def memtui(self, line: str) -> str:
        return self.run(f"memtui {line}").strip()

    def json(self, line: str) -> list[dict]:
        return json.loads(self.memtui(f"{line} --json"))

    def write(self, name: str, text: str) -> None:
        write(self.root / name, text.encode())

    def replace(self, name: str, old: str, new: str) -> None:
        text = (self.root / name).read_text(encoding="utf-8")
        assert old in text, text
        self.write(name, text.replace(old, new))

    def commit(self, message: str) -> None:
        self.run("git add --all")
        self.run(f"git commit --message '{message}'")


def write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def curate(sample: Sample) -> None:
    memtui = sample.memtui
    sample.run("git init --initial-branch=main --template=")
    for name, text in FILES.items():
        sample.write(name, text)
    sample.commit("Start the sample shop")

    imported = sample.json("import --split")
    memtui("approve " + " ".join(p["id"] for p in imported if "dates" not in p["body"]))
    rule = memtui(
        "add 'Store amounts as integer cents.' --type rule --title 'Money is cents' --tag money"
        " --scope services/billing --match *.py --priority high --why 'Floats lose cents.'"
        " --forbid-content 'float\\(' --stale-after 2999-01-01"
    )
    memtui("add 'Use tox.' --type rule --forbid-command ^nosetests --enforce warn")
    memtui("add 'This route is generated.' --type rule --forbid-edit --scope web/routes/[id].tsx")
    memtui("add '1. Tag it.\n2. Push it.' --type skill --title 'Cut a release'")
    memtui("add 'Webhooks arrive twice: café, 日本.' --type lesson --when review --priority low")
    memtui("add 'Totals go through `round_half_even`.' --scope services/billing")
    memtui("add 'Seeds are idempotent.' --scope tools --stale-after 2020-01-01")
    old = memtui("add 'Discounts come off the total.' --type decision --scope services/billing")
    retired = memtui("add 'Staging resets on Mondays.'")
    moved = memtui("add 'Queries time out after two seconds.'")
    memtui("add 'The index has one shard.' --scope services/search --priority low")
    sample.write(".memory/scopes/by-hand.md", BY_HAND.format(rule))
    sample.write(".memory/scopes/draft.md", "---\nstatus: draft\n---\nNot agreed yet.\n")
    sample.write(".memory/scopes/broken.md", "---\ntype: opinion\n---\nTabs are nicer.\n")
    sample.write(".memory/config.toml", 'format = 1\n\n[budgets.scopes]\n"services/search" = 2\n')
    sample.commit("Adopt memtui")

    memtui("edit byhand01 --text 'Invoices are numbered without gaps.'")
    new = memtui(f"add 'Discounts attach to the line.' --supersedes {old} --ruled-out Coupons")
    memtui(f"archive {retired} --why 'It no longer does.'")
    memtui(f"rescope {moved} --to services/search")
    memtui("rotate --apply")
    for type in ("completion", "decision", "pitfall", "fact-archive", "log", "curation"):
        memtui(f"log 'A sample {type} line' --type {type} --scope services/billing")
    memtui("approve " + memtui("propose 'Prices include tax.' --scope services/billing"))
    memtui("reject --why 'Too slow.' " + memtui("propose 'Run every test on save.'"))
    memtui("propose 'Discounts attach to the line, before tax.'")  # The next sets this aside.
    memtui(f"propose 'Discounts attach to the line, before tax.' --supersedes {new}")
    memtui("propose 'Feature flags expire in a quarter.' --shared")
    sample.write("export.jsonl", f"{json.dumps(EXPORTED)}\n{json.dumps(OUT_OF_DATE)}\n")
    memtui("import export.jsonl")
    memtui("install claude codex --yes")
    sample.commit("Curate")

    sample.run("git mv tools scripts")
    sample.write(PRICING, "def rounded(cents):\n    return cents\n")
    sample.commit("Rename a folder and a function")
    sample.attempt("memtui check --fix")  # It exits 1, for the broken file.
    memtui("sync --to agents,claude,cursor,copilot,skills,decisions")
    sample.replace("services/search/AGENTS.md", "two seconds", "five seconds")
    memtui("sync")


def work(sample: Sample) -> list[dict]:
    """An agent's session. Gives each hook's payload and reply."""
    records = []
    for n, turn in enumerate(TURNS):
        said = [("user", turn)]
        if not isinstance(turn, str):
            use = {"type": "tool_use", "id": str(n), "name": turn[0], "input": turn[1]}
            result = {"type": "tool_result", "tool_use_id": str(n), "content": turn[2]}
            said = [("assistant", [use]), ("user", [result | {"is_error": bool(turn[2])}])]
        about = {"sessionId": SESSION, "cwd": "/sample/shop", "timestamp": f"2026-01-02T10:0{n}Z"}
        records += [{"type": role, **about, "message": {"content": text}} for role, text in said]
    write(sample.home / "session.jsonl", "".join(json.dumps(r) + "\n" for r in records).encode())
    sample.memtui(f"capture {shlex.quote(str(sample.home))}/session.jsonl")
    sample.memtui("distill")

    calls = []
    for tool, arguments in (
        ("Bash", {"command": f"cat {PRICING}"}),
        ("Bash", {"command": "cat services/search/query.py"}),
        ("Write", {"file_path": PRICING, "content": "float(cents)"}),
    ):
        payload = {"session_id": SESSION, "tool_name": tool, "tool_input": arguments}
        sent = json.dumps(payload | {"cwd": str(sample.root)})
        reply = json.loads(sample.run("memtui hook claude PreToolUse", sent))
        calls.append({"payload": payload, "reply": reply["hookSpecificOutput"]})
    return calls


def leave_steps(sample: Sample) -> None:
    added = sample.memtui("add 'Refunds take three days.' --scope services/billing")
    sample.memtui(f"edit {added} --text 'Refunds take five days.'")
    sample.memtui(f"rescope {added} --to web")
    sample.memtui(f"archive {added}")
    sample.memtui("undo")
    sample.memtui("undo")


def ask(sample: Sample) -> dict:
    lists = {status: sample.json(f"list --status {status}") for status in STATUSES}
    assert all(lists.values()), "a status has no entry"
    paths = (".", PRICING, "services/search/query.py", "web/routes/[id].tsx", "tools/seed.py")
    slices = [*paths, ". --task review", f"{PRICING} --at HEAD~2"]
    checked = sample.attempt("memtui sync --check")
    return {
        "list": lists,
        "slice": {line: sample.run(f"memtui slice {line}") for line in slices},
        "history": {
            entry["id"]: sample.json(f"history {entry['id']}")
            for entry in lists["live"] + lists["archived"]
        },
        "log": sample.json("log"),
        "sync --check": {"status": checked.returncode, "said": checked.stdout + checked.stderr},
    }


def work_with_others(me: Sample, mate: Sample, org: Sample) -> None:
    for sample in (me, org):
        sample.run("git init --initial-branch=main --template=")
    org.memtui("add 'Log in JSON.' --type rule --forbid-content 'print\\('")
    overridden = org.memtui("add 'Amounts are decimals.'")
    org.commit("State the conventions")

    for name in (PRICING, "services/search/query.py", "AGENTS.md"):
        me.write(name, FILES[name])
    me.commit("Start the sample shop")
    me.memtui(f"source add org ../{org.root.name} --yes")
    me.memtui(f"add 'Amounts are cents.' --supersedes {overridden} --why 'Floats lose them.'")
    edited = me.memtui("add 'Refunds take three days.' --scope services/billing")
    me.memtui("add 'Sign each commit.' --when commit")
    me.write(".memory/evals.toml", f'[[case]]\npath = "{PRICING}"\nexpect = ["{edited}"]\n')
    me.commit("Adopt memtui")
    me.run("git clone --bare . ../remote.git")
    me.run("git remote add origin ../remote.git")
    mate.run("git clone ../remote.git .")

    mate.memtui(f"edit {edited} --text 'Refunds take five days.'")
    unwanted, waiting = (mate.memtui(f"add '{text}'") for text in ("Use tabs.", "Pin versions."))
    for id in (edited, unwanted, waiting):
        mate.memtui(f"share {id} --yes")
    me.memtui("fetch")
    me.memtui(f"use {edited}")
    me.memtui(f"dismiss {unwanted}")
    shared = me.memtui("add 'The index has one shard.' --scope services/search")
    me.memtui(f"share {shared} --yes")
    me.memtui("add 'My test database is on port 5544.' --mine --scope services/billing")
    org.env = me.env  # From another clone, as its undo step names the home folder.
    org.memtui("add 'Answer me in French.' --mine --everywhere")
    me.memtui("propose 'I like short commits.' --mine")
    section = next(e["id"] for e in me.json("list --origin files") if "alias" in e["body"])
    me.memtui(f"rescope {section} --to services/search")


def ask_of_others(sample: Sample) -> dict:
    lines = ["list --origin all", "list --origin mine", "list --status proposed"]
    lines += ["list --status shared", "source list"]
    return {
        "json": {line: sample.json(line) for line in lines},
        "slice": {
            path: sample.run(f"memtui slice {path}") for path in (PRICING, "services/search")
        },
    }


def stored(sample: Sample) -> dict[str, bytes]:
    """By their names in the fixture."""
    files, git = {}, sample.root / ".git"
    for folder, top in (("files", sample.root), ("data", sample.home / ".local/share")):
        for path in filter(Path.is_file, top.rglob("*")):
            is_kept = path.is_relative_to(git / "memtui") or not path.is_relative_to(git)
            if (is_kept and not any(map(path.match, CACHES))) or path == git / "info/exclude":
                name = f"/{path.relative_to(top).as_posix()}".replace("/.", "/dot-")
                files[f"{folder}{name}.txt"] = path.read_bytes()
    if (git / "memtui/usage.sqlite").exists():
        with closing(sqlite3.connect(git / "memtui/usage.sqlite")) as db:
            files["usage.sql"] = "".join(f"{line}\n" for line in db.iterdump()).encode()
    export = ["git", "fast-export", "--all"]
    files["commits.txt"] = subprocess.check_output(export, cwd=sample.root, env=sample.env)
    return files


def answered(sample: Sample, answers: dict) -> dict[str, bytes]:
    answers |= {"head": sample.run("git rev-parse HEAD").strip()}
    text = json.dumps(answers, indent=1, ensure_ascii=False).replace(str(sample.home), "~")
    return {"answers.json": f"{text}\n".encode()}


def main(program: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        sample, me, mate, org = (
            Sample(Path(program).absolute(), Path(scratch).resolve() / name)
            for name in ("shop", "me", "mate", "conventions")
        )
        folder = RELEASED / sample.memtui("--version").split()[-1]
        curate(sample)
        hooks = work(sample)
        leave_steps(sample)
        files = stored(sample) | answered(sample, ask(sample) | {"hooks": hooks})
        work_with_others(me, mate, org)
        team = stored(me) | answered(me, ask_of_others(me))
        files |= {f"team/{name}": data for name, data in team.items()}
    for name, data in files.items():
        for local in (Path(scratch).name, program):
            assert local.encode() not in data, f"{name} holds a path of this machine"
    shutil.rmtree(folder, ignore_errors=True)
    for name, data in files.items():
        write(folder / name, data)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
