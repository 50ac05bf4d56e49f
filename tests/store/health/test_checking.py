import json
import os
import re
import time

import pytest

from memtui.store.api import Memory
from memtui.store.entries import kept_secrets
from memtui.store.health import checking, conflicts, fixing, unknown_keys
from support.repo import Repo

BILLING = "services/billing"
CODE = "".join(f"def step_{n}(order):\n    return order.total * {n} + fee_{n}\n" for n in range(20))


@pytest.fixture(autouse=True)
def with_code(repo):
    repo.write(f"{BILLING}/pricing.py", CODE + "def apply_discount(): ...\n")
    repo.commit()


def findings(repo, *arguments, status=0):
    return [(f["kind"], f["message"]) for f in repo.json("check", *arguments, status=status)]


def repaired(repo):
    """Where each entry is once the proposed repairs are approved."""
    before = repo.git("status", "--porcelain")
    for _ in range(2):
        repo.run("check", "--fix")
    assert repo.git("status", "--porcelain") == before
    repo.run("approve", "--all")
    assert findings(repo) == []
    return {e["body"]: (e["scope"], *e["match"]) for e in repo.json("list")}


def test_a_folder_is_followed_over_moves_a_merge_and_an_uncommitted_one(repo):
    repo.add("folder", "--scope", BILLING, "--match", "*.py")
    repo.add("file", "--scope", f"{BILLING}/schema.sql")
    repo.commit()
    repo.git("switch", "-qc", "side")
    repo.git("mv", BILLING, "services/payments")
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.commit("Meanwhile")
    repo.git("merge", "--no-edit", "side")
    repo.write("services/payments/new.py", "new = 1\n")
    repo.commit()
    repo.git("mv", "services/payments", "money")
    assert [kind for kind, _ in findings(repo)] == ["moved"]
    assert f"may be stale: {BILLING} → money" in repo.run("slice", BILLING).stdout
    assert repaired(repo) == {"folder": ("money", "*.py"), "file": ("money", "/schema.sql")}


def test_a_split_offers_both_and_a_repair_never_widens(repo):
    repo.add("billing", "--scope", BILLING)
    repo.commit()
    (repo.root / "db").mkdir()
    repo.git("mv", f"{BILLING}/schema.sql", "db")
    repo.git("mv", f"{BILLING}/pricing.py", "services/search")
    repo.commit()
    assert repaired(repo) == {"billing": ("", "/db/", "/services/search/pricing.py")}


def test_a_deleted_folder_offers_the_archive(repo):
    repo.add("gone", "--scope", BILLING)
    repo.commit()
    repo.git("rm", "-rq", BILLING)
    repo.commit()
    assert findings(repo) == [("deleted", f"{BILLING} was deleted")]
    assert repaired(repo) == {}


@pytest.mark.parametrize(
    ("steps", "kind"),
    [
        (["mv 0 1, rm 2 3 4 5"], "deleted"),
        (["mv 0 1", "rm 2 3 4 5"], "deleted"),
        (["mv 0 1 2 3, rm 4 5"], "moved"),
        (["mv 0 1 2 3", "rm 4 5"], "moved"),
        (["rm 0 1 2 3", "mv 4 5"], "moved"),
    ],
)
def test_a_folder_has_moved_only_if_most_of_its_files_did(repo, steps, kind):
    for n in range(6):
        repo.write(f"kit/{n}.txt", f"part {n}\n")
    repo.add("Keep it small.", "--scope", "kit")
    repo.commit()
    (repo.root / "art").mkdir()
    for step in steps:
        for verb, *names in map(str.split, step.split(",")):
            repo.git(verb, *(f"kit/{n}.txt" for n in names), *["art"] * (verb == "mv"))
        repo.commit()
    assert [found for found, _ in findings(repo)] == [kind]
    assert repaired(repo) == ({"Keep it small.": ("art",)} if kind == "moved" else {})


def test_another_branch_a_sparse_checkout_and_a_shallow_clone_are_not_deletions(repo, tmp_path):
    repo.git("switch", "-qc", "other")
    repo.write("future/a.py", "a\n")
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.add("ahead", "--scope", "future/")
    repo.add("Call `apply_discount` in `pricing.py`", "--scope", BILLING)
    repo.commit()
    repo.git("sparse-checkout", "set", "web", ".memory")
    assert findings(repo) == []
    repo.git("clone", "-q", "--depth=1", f"file://{repo.root}", str(tmp_path / "shallow"))
    assert {kind for kind, _ in findings(Repo(tmp_path / "shallow"))} == {"cannot tell"}


@pytest.mark.parametrize(
    ("text", "change", "message"),
    [
        (
            "Call `apply_discount` first",
            CODE,
            f"`apply_discount` is gone from {BILLING}/pricing.py",
        ),
        ("See `billing/pricing.py`", None, f"{BILLING}/pricing.py was deleted"),
        (
            f"Rounding is in {BILLING}/pricing.py",
            "other = 1\n",
            f"100% of {BILLING}/pricing.py has changed",
        ),
        (f"Rounding is in {BILLING}/pricing.py", CODE.replace("    ", "\t"), None),
        ("Never had `made_up_name` or `docs/none.md`", CODE, None),
    ],
)
def test_drift_and_what_only_looks_like_it(repo, text, change, message):
    id = repo.add(text)
    repo.commit()
    if change is None:
        repo.git("rm", "-q", f"{BILLING}/pricing.py")
    else:
        repo.write(f"{BILLING}/pricing.py", change)
    repo.commit("The cause")
    assert findings(repo) == ([("drift", message)] if message else [])
    assert ("may be stale" in repo.run("slice", ".").stdout) == bool(message)
    repo.run("edit", id, "--why", "still true")
    assert findings(repo) == [] and "stale" not in repo.run("slice", ".").stdout


def test_a_cited_file_that_moved_can_be_respelled(repo):
    repo.add(f"See `{BILLING}/schema.sql`.")
    repo.commit()
    repo.git("mv", f"{BILLING}/schema.sql", "web")
    repo.commit()
    assert repaired(repo) == {"See `web/schema.sql`.": ("",)}


def test_an_entry_that_cites_its_own_moved_folder_is_moved_and_respelled(repo):
    repo.add(f"See `{BILLING}/schema.sql`.", "--scope", BILLING)
    repo.commit()
    repo.git("mv", BILLING, "services/pay")
    repo.commit()
    assert repaired(repo) == {"See `services/pay/schema.sql`.": ("services/pay",)}


def test_disagreement(repo):
    repo.add("Lines are at most 100 characters wide")
    repo.add("Lines are at most 120 characters wide", "--scope", "web")
    repo.add("Mock all API calls with MSW", "--scope", "web")
    repo.add("All API calls are mocked with **MSW**.", "--scope", "web/routes")
    for scope in (BILLING, "services/search"):
        repo.add("Publish events to the queue", "--scope", scope)
    repo.add("Use tabs for indentation", "--scope", BILLING)
    repo.add("Never use tabs for indentation", "--scope", "web")
    assert sorted(kind for kind, _ in findings(repo)) == ["alike", "contradiction", "siblings"]


def test_errors_fail_and_annotate_without_printing_the_secret(repo):
    token = "ghp_" + "q7Rw2ZkP9xLm4VbT6nYc1HsD8fJg3KaE5uWo"
    for name, head, body in [
        *(("a", "id: a\nsupersedes: old", "one"), ("b", "id: b\nsupersedes: old", "two")),
        *(("x", "id: x\nsupersedes: y", "three"), ("y", "id: y\nsupersedes: x", "four")),
        *(
            ("d1", "id: d", "five"),
            ("d2", "id: d", "six"),
            ("bad", "type: x", "7"),
            ("s", "", token),
        ),
        *(("old", "stale_after: 2020-01-01", "eight"), ("glob", "match: '*.rs'", "nine")),
    ]:
        repo.write(f".memory/scopes/{name}.md", f"---\n{head}\n---\n{body}\n")
    kinds = {kind for kind, _ in findings(repo, status=1)}
    assert kinds == {"fork", "cycle", "repeated id", "unreadable", "secret", "stale", "no files"}
    said = repo.run("check", "--github", status=1).stdout
    assert "::error file=.memory/scopes/bad.md,line=1,title=memtui%3A unreadable::" in said
    assert token not in repo.run("check", status=1).stdout + said


def test_an_approval_lost_with_its_branch(repo):
    id = repo.propose("precious")
    repo.git("switch", "-qc", "doomed")
    repo.run("approve", id)
    repo.commit()
    repo.git("switch", "-q", "main")
    assert findings(repo) == []
    repo.git("branch", "-qD", "doomed")
    assert [kind for kind, _ in findings(repo)] == ["lost"]


def test_rules_hold_for_a_diff_and_the_memorys_change_is_told(repo):
    rule = repo.add("Cents", "--scope", BILLING, "--forbid-content", r"float\(")
    repo.add("Frozen", "--scope", "web/routes/[id].tsx", "--forbid-edit")
    repo.write(f"{BILLING}/old.py", "x = float(1)\n")
    repo.commit()
    repo.git("switch", "-qc", "change")
    repo.write(f"{BILLING}/old.py", "x = float(1)\ny = 2\n")
    repo.write("web/fine.py", "float(1)\n")
    repo.add("New [link](x)", "--scope", "web")
    repo.commit()
    assert "### `web`\n- gains fact" in repo.run("check", "--diff", "main...HEAD").stdout
    repo.write(f'{BILLING}/a "b".py', "ok\nz = float(3)\n")
    repo.git("mv", "web/routes/[id].tsx", "web/x.tsx")
    repo.run("archive", rule)
    repo.git("add", "-A")
    repo.run("check", "--staged", status=1)
    repo.commit()
    broken = json.loads(repo.run("check", "--diff", "main...HEAD", "--json", status=1).stdout)
    assert {(f["file"], f["line"]) for f in broken if f["level"] == "error"} == {
        (f'{BILLING}/a "b".py', 2),
        ("web/routes/[id].tsx", 1),
    }
    assert "neither a revision" in repo.refused("check", "--diff=--output=x")


def test_time_travel(repo, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2031-03-01T12:00:00Z")
    old = repo.add("then", "--scope", BILLING)
    repo.commit()
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2031-06-01T12:00:00Z")
    repo.add("now", "--supersedes", old)
    repo.git("rm", "-rq", BILLING)
    repo.commit()
    for when, body in (("HEAD~1", "then"), ("1 March 2031", "then"), ("2031-06-01", "now")):
        assert repo.bodies("slice", BILLING, "--at", when) == [body]
    assert "no commit as early" in repo.refused("slice", ".", "--at", "1999-01-01")
    assert [v["held"].split()[0] for v in repo.json("history", old)] == ["since", "from"]


def test_the_number_of_git_processes_does_not_grow_with_entries(repo, monkeypatch, tmp_path):
    def processes(entries):
        for n in entries:
            repo.write(f"m{n}/a.py", f"name_{n} = 1\n")
            repo.write(f".memory/scopes/m{n}/a.md", f"About `name_{n}` in m{n}/a.py\n")
            repo.commit()
            repo.git("mv", f"m{n}", f"moved{n}")
            repo.commit()
        with monkeypatch.context() as patch:
            patch.setenv("GIT_TRACE", str(trace := tmp_path / f"trace{len(entries)}"))
            repo.run("check")
        return trace.read_text().count("built-in: git")

    assert processes(range(2)) == processes(range(2, 10))


@pytest.mark.parametrize("then", ["nothing", "sync", "delete", "move in"])
def test_a_renamed_folder_stays_a_folder(repo, then):
    for name in ("LICENSE", "README.md", "pkg/core.py", "AGENTS.md"):
        repo.write(f"pkg/{name}", f"{name}\n")
    repo.add("whole", "--scope", "pkg")
    repo.run("sync", "--to", "agents")
    repo.commit()
    repo.git("mv", "pkg", "graph_lib")
    if then == "sync":
        repo.run("sync")
        assert "whole" in repo.read("graph_lib/AGENTS.md")
    elif then == "delete":
        (repo.root / "graph_lib/AGENTS.md").unlink()
    elif then == "move in":
        repo.git("mv", f"{BILLING}/pricing.py", "graph_lib")
    assert [f for f in findings(repo) if f[0] != "uncommitted"] == [("moved", "pkg → graph_lib")]
    repo.write(".memory/scopes/pulled.md", "Pulled\n")
    assert [kind for kind, _ in findings(repo, status=1)][:2] == ["moved", "out of sync"]


def test_a_file_committed_along_with_its_entry_is_followed(repo, monkeypatch):
    repo.write("web/new.ts", "export const fresh = 1\n")
    repo.add("See `web/new.ts`.")
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{int(time.time()) + 60} +0000")
    repo.commit()
    repo.git("mv", "web/new.ts", "web/newer.ts")
    assert findings(repo) == [("drift", "web/new.ts moved to web/newer.ts")]


def test_a_rewritten_file_moves_with_its_folder(repo):
    repo.write(f"{BILLING}/AGENTS.md", "Short\n")
    repo.add(f"See `{BILLING}/AGENTS.md`.")
    repo.commit()
    repo.add("In cents", "--scope", BILLING)
    repo.run("sync", "--to", "agents")
    repo.git("mv", BILLING, "pay")
    assert ("drift", f"{BILLING}/AGENTS.md moved to pay/AGENTS.md") in findings(repo)


def test_a_disagreement_names_an_entry(repo):
    for scope, width in ((".", 100), ("web", 120)):
        text = f"Lines are at most {width} characters wide"
        repo.add(text, "--scope", scope, "--title", "Guide › Style › Width")
        repo.add("Mock all API calls with MSW", "--scope", scope, "--title", "Guide › Mocks")
    found = dict(findings(repo))
    assert found["duplicate"] == "“Mocks” is said twice"
    assert found["contradiction"].startswith("“Width” may disagree")


def test_only_new_bytes_are_scanned_for_secrets(repo, monkeypatch):
    file = repo.write(".memory/scopes/deploy.md", "Deploy on Fridays.\n")
    repo.write(".memory/scopes/money.md", "Money is cents.\n")
    assert findings(repo) == []
    scanned, scan = [], kept_secrets.unkept
    monkeypatch.setattr(kept_secrets, "unkept", lambda text: scanned.append(text) or scan(text))
    assert findings(repo) == [] and scanned == []
    file.write_text("Deploy with ghp_" + "q7Rw2ZkP9xLm4VbT6nYc1HsD8fJg3KaE5uWo")
    for _ in range(2):
        assert findings(repo, status=1) == [("secret", "it holds a secret: GitHub token")]
    assert set(scanned) == {file.read_text()}


def test_a_repeated_check_imports_no_parser(repo):
    repo.add("Money is cents.")
    repo.add("Say why.\n" * 50, "--title", "Commits")
    repo.run("check")
    imports = repo.spawn("check", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "health.checking" in imports
    assert [name for name in ("pydantic", "yaml", "importlib.metadata") if name in imports] == []


SETUP = "Start the local stack from the service folder with"
EXAMPLE = "Load the cart:\n\n```js\nconst [cart, setCart] = useState({})\n```"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (f"{SETUP} `make stack up`", f"{SETUP} `make stack up:fresh`"),
        (f"{SETUP} `make stack`", f"{SETUP} `make stack dev`"),
        (f"{SETUP} make stack", f"{SETUP} make stack --fresh"),
        (EXAMPLE.format("load()"), EXAMPLE.format("() => load()")),
        (f"{SETUP} seeded orders in place", f"{SETUP} debug logging"),
        ("Run migrations before the deploy", "Run the deploy before migrations"),
        ("Turn the cache on in tests", "Turn the cache off in tests"),
        ("Prefer tabs over spaces", "Prefer spaces over tabs"),
        ("Keep it < 5", "Keep it > 5"),
    ],
)
@pytest.mark.parametrize("scopes", [(BILLING, BILLING), (BILLING, "services/search")])
def test_entries_that_each_say_something_of_their_own_are_not_merged(repo, one, other, scopes):
    repo.add(one, "--scope", scopes[0])
    repo.add(other, "--scope", scopes[1])
    assert {kind for kind, _ in findings(repo, "--fix")} <= {"alike"}
    assert repo.inbox() == []


def test_the_same_words_under_two_headings_of_a_file_are_no_duplicate(repo):
    for heading in ("Refunds", "Invoices"):
        head = f"title: {heading} › Retries\nsources: [{{resource: AGENTS.md, digest: abc}}]"
        repo.write(f".memory/scopes/{heading}.md", f"---\n{head}\n---\nRetry the call twice.\n")
    assert findings(repo) == []


def test_rules_that_forbid_different_things_are_no_duplicate(repo):
    for pattern in ("float", "double"):
        repo.add("Money is integer cents", "--forbid-content", pattern)
    assert [kind for kind, _ in findings(repo, "--fix")] == ["alike"]
    assert repo.inbox() == []


def test_opposites_are_shown_until_a_person_keeps_both(repo):
    for state in ("on", "off"):
        repo.add(f"Turn the cache {state} in tests")

    def advice():
        return conflicts.unsettled(repo.store(), checking.findings(repo.store(), repo.catalog()))

    (found,) = advice()
    assert [fix.action for fix in found.fixes] == ["archive", "archive", "confirm"]
    fixing.apply(repo.store(), found.fixes[2])
    assert advice() == []


def test_a_disagreement_is_told_in_words_and_not_stems(repo):
    repo.add("Release libraries weekly")
    repo.add("Never release libraries weekly")
    assert "one says “weekly” and" in dict(findings(repo))["contradiction"]


def test_many_entries_that_are_alike_make_one_finding_each(repo):
    for name in ("alpha", "bravo", "charlie", "delta", "echo", "golf"):
        repo.add(f"Publish billing events through the {name} queue nightly")
    assert len(findings(repo)) == 5


def test_copies_are_merged_only_into_a_place_that_one_of_them_has(repo):
    for scope in (".", "web", "web/routes"):
        repo.add("Do it", "--scope", scope)
    assert findings(repo) == [("duplicate", "“Do it” is said 3 times")]
    assert repaired(repo) == {"Do it": ("",)}


def test_a_merge_keeps_what_each_entry_adds(repo):
    repo.add("Money is stored in integer cents.", "--why", "Floats round.", "--tag", "money")
    repo.add("money is stored in integer cents", "--why", "Floats round.", "--priority", "high")
    repaired(repo)
    (entry,) = repo.json("list")
    assert (entry["why"], entry["priority"], entry["tags"]) == ("Floats round.", "high", ["money"])


@pytest.mark.parametrize(
    ("scope", "spelling"),
    [
        ("web", "./services/{}/schema.sql"),
        ("web", "services/{}/"),
        ("web", "$ROOT/x and services/{0}/schema.sql, services/{0}/pricing.py:3."),
        ("services", "./{}/schema.sql"),
    ],
)
def test_a_moved_path_is_rewritten_from_the_root_or_the_scope(repo, scope, spelling):
    rest = f"not billing, {BILLING}-export/job.py or https://example.com/{BILLING}"
    repo.add(f"See `{spelling.format('billing')}`, {rest}", "--scope", scope)
    repo.commit()
    repo.git("mv", BILLING, "services/pay")
    repo.commit()
    assert repaired(repo) == {f"See `{spelling.format('pay')}`, {rest}": (scope,)}


def test_a_path_that_left_the_scope_is_spelled_from_the_root(repo):
    repo.add("See `./billing/schema.sql`.", "--scope", "services")
    repo.commit()
    repo.git("mv", f"{BILLING}/schema.sql", "web")
    repo.commit()
    assert repaired(repo) == {"See `web/schema.sql`.": ("services",)}


@pytest.mark.parametrize("then", ["nothing", "commit", "edit"])
def test_synced_files_do_not_keep_an_emptied_folder_alive(repo, then):
    id = repo.add("In cents", "--scope", BILLING)
    repo.run("sync", "--to", "agents,claude")
    repo.commit()
    for name, folder in (("pricing.py", "prices"), ("schema.sql", "db")):
        (repo.root / folder).mkdir()
        repo.git("mv", f"{BILLING}/{name}", folder)
    if then != "nothing":
        repo.commit()
    if then == "edit":
        repo.run("edit", id, "--priority", "high")
        repo.commit()
    assert findings(repo) == [("moved", f"{BILLING} → db, prices")]
    assert repaired(repo) == {"In cents": ("", "/db/", "/prices/")}
    assert not (repo.root / BILLING / "AGENTS.md").exists()


def test_an_instruction_file_with_words_of_its_own_keeps_its_folder(repo):
    repo.write(f"{BILLING}/AGENTS.md", "Billing is being rebuilt here.\n")
    repo.add("In cents", "--scope", BILLING)
    repo.run("sync", "--to", "agents")
    repo.commit()
    repo.git("rm", "-q", f"{BILLING}/pricing.py", f"{BILLING}/schema.sql")
    assert findings(repo) == []


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ([BILLING], ["services"], [("services", "gains")]),
        (["services"], [BILLING], [("services", "loses")]),
        ([f"{BILLING}/schema.sql"], [BILLING], [(BILLING, "gains")]),
        ([BILLING], [BILLING, "web"], [("web", "gains")]),
        ([BILLING], ["web"], [(BILLING, "loses"), ("web", "gains")]),
    ],
)
def test_a_rescope_is_told_only_where_it_changes_the_slice(repo, old, new, told):
    id = repo.add("In cents", *(f"--scope={path}" for path in old))
    repo.commit()
    repo.run("rescope", id, *(f"--to={path}" for path in new))
    said = repo.run("check", "--diff", "HEAD").stdout
    assert re.findall(r"### `(.*)`\n- (\w+)", said) == told


def test_a_proposed_repair_has_the_type_of_its_target(repo):
    repo.add("In cents", "--scope", BILLING, "--type", "rule")
    repo.add("Server rendering", "--scope", "web", "--type", "decision")
    repo.commit()
    repo.git("mv", BILLING, "pay")
    repo.git("rm", "-rq", "web")
    repo.run("check", "--fix")
    assert {p["action"]: p["type"] for p in repo.inbox()} == {
        "rescope": "rule",
        "archive": "decision",
    }


def test_a_slice_from_before_the_store_says_so(repo):
    repo.add("In cents", "--scope", BILLING)
    repo.commit()
    done = repo.run("slice", "web", "--at", "HEAD~1")
    assert done.stdout == "" and "There was no .memory/ at" in done.stderr
    assert repo.run("slice", "web", "--at", "HEAD").stderr == ""


def test_a_misspelt_key_gets_advice_and_a_fix(repo, monkeypatch):
    head = "type: rule\nforbids: {edit: true}\npriorty: high\nowner: me\nwho: x\npatch: 1\n"
    repo.write(".memory/scopes/a.md", f"---\n{head}---\nFrozen.\n")
    advice = [
        ("unknown key", "did you mean `forbid`? The key `forbids` has no effect"),
        ("unknown key", "did you mean `priority`? The key `priorty` has no effect"),
    ]
    assert findings(repo) == advice
    with monkeypatch.context() as patched:
        patched.delattr(unknown_keys, "in_text")
        assert findings(repo) == advice
    fixing.apply(repo.store(), next(checking.findings(repo.store(), repo.catalog())).fixes[0])
    [entry] = repo.json("list")
    assert (entry["forbid"], entry["priority"], findings(repo)) == ({"edit": True}, "high", [])


def test_the_cause_of_a_deletion_names_the_files(repo):
    repo.add("Indexed nightly", "--scope", "services/search")
    repo.commit()
    repo.git("rm", "-rq", "services/search")
    store = repo.store()
    (finding,) = checking.findings(store, repo.catalog())
    assert checking.cause(store.repository, finding)[:2] == [
        "Not committed yet",
        "deleted services/search/query.py",
    ]


@pytest.mark.parametrize("other", ["", "stale_after: 2098-01-01\n"])
def test_entries_that_expire_differently_are_not_duplicates(repo, other):
    repo.write(".memory/scopes/a.md", "---\nstale_after: 2099-01-01\n---\nUse queues\n")
    repo.write(".memory/scopes/b.md", f"---\n{other}---\nUse queues\n")
    (found,) = repo.json("check", "--fix")
    assert (found["kind"], found["evidence"]) == ("alike", ["They differ in `stale_after`."])
    assert repo.inbox() == []


def test_one_absent_old_file_does_not_hide_a_move(repo):
    repo.write("logo.bin", "old picture\n" * 50)
    repo.add("Prices are cents.", "--scope", "services/billing")
    repo.commit()
    blob = repo.git("rev-parse", "HEAD:logo.bin").strip()
    repo.git("mv", "logo.bin", "icon.bin")
    repo.write("icon.bin", "new picture\n" * 50)
    repo.git("mv", "services/billing", "services/money")
    repo.commit()
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    said = repo.run("check").stdout
    assert "services/money" in said and "lacks some old files" in said


GUIDE = "# Shop\n\nNever call `apply_discount`, or edit `web/old.ts` or `web/other.ts`.\n"


@pytest.fixture
def drifted(repo):
    """The id of a section that names a function and a file that have gone."""
    repo.write("web/old.ts", "export const old = 1\n")
    repo.write("web/other.ts", "let other\n")
    repo.write("AGENTS.md", GUIDE)
    repo.commit()
    repo.write(f"{BILLING}/pricing.py", CODE)
    repo.git("rm", "-q", "web/old.ts")
    assert drift(repo) == ["web/old.ts was deleted"]
    return repo.memory().entries(origin="files")[0].id


def drift(repo):
    return [message for kind, message in findings(repo) if kind == "drift"]


def test_a_confirmed_section_has_no_drift_until_it_or_the_code_changes(repo, drifted, tmp_path):
    assert "may be stale" in repo.run("slice").stdout
    repo.run("confirm", drifted)
    assert "may be stale" not in repo.run("slice").stdout
    assert drift(repo) == [] and repo.read("AGENTS.md") == GUIDE
    repo.commit()
    repo.git("clone", "-q", ".", str(tmp_path / "teammate"))
    assert list(Memory.open(tmp_path / "teammate").health.findings(with_drafts=False)) == []
    repo.git("rm", "-q", "web/other.ts")
    assert drift(repo) == ["web/other.ts was deleted"]
    repo.write("AGENTS.md", GUIDE.replace("Never", "Always"))
    assert drift(repo) == ["web/old.ts was deleted"]


@pytest.mark.parametrize("is_committed", [False, True])
def test_confirming_a_section_can_be_undone(repo, drifted, is_committed):
    repo.run("confirm", drifted, repo.add("Money is integer cents"))
    for command, found in [("undo", ["web/old.ts was deleted"]), ("redo", [])] * 2:
        if is_committed:
            repo.commit()
        repo.run(command)
        assert drift(repo) == found


@pytest.mark.parametrize("is_ignored", [False, True])
def test_what_git_now_ignores_has_not_gone(repo, is_ignored):
    repo.write("dist/bundle.js", "function handleSort() {}\n")
    repo.write("AGENTS.md", "# A\n\nCI builds `dist/`.\n\n# B\n\nName it as `handleSort` is.\n")
    repo.add("These files are built", "--scope", "dist")
    repo.commit()
    repo.git("rm", "-qr", "dist")
    repo.write(".gitignore", "/dist/\n" * is_ignored)
    repo.commit()
    assert [kind for kind, _ in findings(repo)] == (
        [] if is_ignored else ["deleted", "drift", "drift"]
    )


@pytest.mark.parametrize("is_stored", [False, True])
@pytest.mark.parametrize("is_written_first", [False, True])
def test_a_name_that_came_and_went_on_a_merged_branch_is_drift(repo, is_stored, is_written_first):
    def write():
        text = "Call `load_cart`, and never `made_up_name`."
        repo.add(text) if is_stored else repo.write("AGENTS.md", f"# A\n\n{text}\n")
        repo.commit()

    repo.git("switch", "-qc", "topic")
    repo.write("cart.py", "def load_cart(): ...\n")
    repo.commit()
    if is_written_first:
        write()
    repo.write("cart.py", "def read_cart(): ...\n")
    repo.commit("Rename it")
    cause = repo.git("rev-parse", "HEAD").strip()
    if not is_written_first:
        write()
    repo.git("switch", "-q", "-")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "topic")
    found = [f for f in repo.json("check") if f["kind"] == "drift"]
    wanted = [("`load_cart` is gone from cart.py", cause)] * is_written_first
    assert [(f["message"], f["commit"]) for f in found] == wanted
    for finding in found:
        # Confirming changes nothing in an entry that was added within the same second.
        repo.run(*(("edit", "--why", "still true") if is_stored else ("confirm",)), finding["id"])
        assert drift(repo) == []
        repo.commit()
        assert drift(repo) == []


@pytest.mark.parametrize("glob", ["docs/tickets/t-*.md", "**/tickets/*.md", "docs/tickets/**"])
def test_a_rule_file_whose_globs_match_nothing_is_told_once(repo, glob):
    rule = "---\nglobs: {0}\n---\n\n# One\n\nBe brief.\n\n# Two\n\nBe kind.\n".format
    repo.write(".cursor/rules/tickets.mdc", rule(glob))
    for number, unseen in enumerate(["dist/**", "*.local", ".memory/**/*.md"]):
        repo.write(f".cursor/rules/{number}.mdc", rule(unseen))
    repo.write(".gitignore", "/dist/\n*.local\n")
    repo.write("docs/tickets/t-1.md", "One\n")
    repo.commit()
    assert findings(repo) == []
    repo.git("mv", "docs/tickets", "docs/issues")
    found = [(f["kind"], f["file"]) for f in repo.json("check")]
    assert found == [("no files", ".cursor/rules/tickets.mdc")]
