import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memtui.agents import hosts
from memtui.store.entries import cases
from memtui.store.entries.cases import Case
from memtui.store.search.searcher import Searcher
from memtui.store.storage import usage
from support.repo import Repo

FILE, PRICING = ".memory/evals.toml", "services/billing/pricing.py"


def write(repo, *tables):
    lines = (
        "[[case]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in t.items()) for t in tables
    )
    repo.write(FILE, "".join(lines))


def result(repo, *options, status=0, **case):
    write(repo, case)
    return repo.json("eval", *options, status=status)[0]


def why(repo, **case):
    (miss,) = result(repo, status=1, **case)["misses"]
    return miss["why"]


def section(repo, words):
    return next(entry.id for entry in repo.catalog().sections if words in entry.body)


@pytest.mark.parametrize("host", hosts.NAMES)
def test_entries_arrive_by_start_prompt_path_and_the_hosts_files_and_leave_no_trace(repo, host):
    repo.write("AGENTS.md", "## Style\n\nKeep lines\nshort.\n")
    repo.write("services/billing/AGENTS.md", "## Money\n\nRound half up.\n")
    repo.commit()
    root, cents = repo.add("Use uv"), repo.add("Cents", "--scope", "services/billing")
    found = repo.add("Reindex the catalogue nightly", "--scope", "services/search")
    web = repo.add("Use React", "--scope", "web")
    expect = [root, cents[:6], found, "Keep  lines short.", section(repo, "Round")]
    prompt = "reindex the catalogue"
    done = result(repo, host=host, prompt=prompt, path=PRICING, expect=expect, avoid=[web, "React"])
    assert done["arrived"] == sorted([root, cents, found, section(repo, "Keep"), expect[-1]])
    assert not (repo.root / ".git/memtui/usage.sqlite").exists()


def test_bytes_are_the_entries_own_and_count_once_however_they_come(repo):
    repo.add("Use uv", "--stale-after", "2001-01-01")
    repo.add("Cents", "--scope", "services/billing")
    size = len("- Use uv\n- Cents\n")
    assert result(repo, path=PRICING, max_bytes=size)["bytes"] == size
    repo.run("sync", "--to", "agents")
    for host in hosts.NAMES:
        assert result(repo, host=host, path=PRICING, max_bytes=size)["bytes"] == size
    assert f"{size} bytes arrived; the largest: " in why(repo, path=PRICING, max_bytes=size - 1)


def test_what_one_reply_cannot_hold_still_arrives(repo):
    ids = [repo.add(f"Point {n} " + "word " * 900 * n) for n in range(1, 4)]
    assert result(repo, expect=ids)["arrived"] == sorted(ids)


def test_each_miss_says_why(repo):
    repo.write("web/AGENTS.md", "## Web\n\nUse React.\n")
    repo.commit()
    repo.write("web/AGENTS.md", "## Web\n\nUse Svelte.\n")
    old, gone = repo.add("Use pip"), repo.add("Use tabs")
    new = repo.add("Use uv", "--supersedes", old)
    repo.run("archive", gone)
    for item, reason in {
        repo.add("Cents", "--scope", "services"): "its scope is services, the case's path is web",
        repo.add("Tag it", "--when", "review"): "only offered by name: it has `when: review`",
        repo.add("Steps", "--type", "skill"): "only offered by name: it is read on request",
        repo.add("Ask", "--agent", "codex"): "only for codex, and the case's host is claude",
        "Use Svelte": "nobody has committed",
        old: f"is superseded; name {new} “Use uv” instead",
        "Use tabs": f"{gone} “Use tabs” is archived",
        (waiting := repo.propose("Unread")): f"{waiting} is a proposal",
        "zzzzzzzz": "no entry has this id or this text",
    }.items():
        assert reason in why(repo, path="web", expect=[item])
    assert (
        why(repo, avoid=["uv"]) == f"{new} “Use uv” arrived, as a hook sends it: the working folder"
    )
    notes = result(repo, prompt="review it", expect=["Tag it"], avoid=[old, "zzzzzzzz"])["notes"]
    assert [note["item"] for note in notes] == [old, "zzzzzzzz"]


def test_a_host_reads_its_whole_file_committed_or_not(repo):
    repo.write("AGENTS.md", "## A\n\nOne.\n")
    repo.write("CLAUDE.md", "## B\n\nFor Claude.\n")
    repo.commit()
    repo.write("AGENTS.md", "## A\n\nTwo.\n")
    assert result(repo, "--for", "codex", expect=["Two."], avoid=["For Claude."])["ok"]
    assert "its own files" in why(repo, host="copilot", avoid=["For Claude."])


def test_a_prompt_brings_only_an_excerpt_of_a_long_section(repo):
    points = "".join(
        f"- Point {n} is about nothing much at all, at some length.\n" for n in range(50)
    )
    repo.write(
        "web/AGENTS.md", f"## Web\n\n- Purge the varnish cache first.\n{points}- Last one.\n"
    )
    repo.commit()
    prompt = "purge the varnish cache"
    assert result(repo, prompt=prompt, expect=["varnish cache first"], max_bytes=1400)["ok"]
    assert "excerpt" in why(repo, prompt=prompt, expect=["Last one."])


def test_an_ambiguous_prefix_is_a_miss_and_a_word_is_not_taken_for_one(repo):
    for id, scope in (("abcd1111", ""), ("abcd2222", ""), ("cafe0000", "web/")):
        repo.write(f".memory/scopes/{scope}{id}.md", f"---\nid: {id}\n---\nThe cafe {id[-1]}\n")
    assert "any of abcd1111, abcd2222" in why(repo, avoid=["abcd"])
    assert result(repo, expect=["abcd1", "cafe"], avoid=["cafe0"])["ok"]


def test_mine_is_left_out_unless_asked(repo):
    repo.add("My way", "--mine")
    write(repo, {"expect": ["My way"]})
    assert "left out; --with-mine" in repo.refused("eval")
    assert "left out" not in repo.run("eval", "--with-mine").stderr


def test_a_fresh_clone_gives_the_same_result_with_no_model_or_record(repo, tmp_path, monkeypatch):
    for n in range(16):
        repo.add(f"Purge the varnish cache {n:02}", "--scope", f"web/{n}")
    write(repo, {"prompt": "purge the varnish cache", "max_bytes": 999})
    repo.commit()
    repo.git("clone", "-q", ".", str(tmp_path / "ci"))
    repo.add("Purge the varnish cache twice", "--mine")
    repo.run("search", "varnish")
    monkeypatch.setattr(Searcher, "use_meaning", None)
    monkeypatch.setattr(usage, "uses", None)
    here = repo.json("eval")
    assert here == Repo(tmp_path / "ci").json("eval") and len(here[0]["arrived"]) == 5


def test_the_three_outputs_and_choosing_cases(repo):
    id = repo.add("Use uv")
    write(repo, {"name": "a|b <i>", "avoid": ["uv"]}, {"path": "new/file.py", "expect": id})
    done = repo.run("eval", status=1, cwd="web")
    assert done.stdout.splitlines()[::2] == [
        "MISS  1. a|b <i>  (claude; 1 entry, 9 bytes)",
        "ok    2. new/file.py  (claude; 1 entry, 9 bytes)",
    ]
    assert done.stderr.startswith("2 cases: 1 ok, 1 missed.\n")
    summary = repo.run("eval", "--markdown", status=1).stdout
    assert r"| MISS | 1. a\|b \<i\> | claude | 1 entry | 9 |" in summary
    assert [case["number"] for case in repo.json("eval", "2")] == [2]
    assert "no case has the name" in repo.refused("eval", "other")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "there is no case in .memory/evals.toml"),
        ("[[case]\n", "line 1"),
        ("[case]\nexpect = 'a'", "begin each case with the line [[case]]"),
        ("[[cases]]", "did you mean `case`?"),
        ("prompt = 'a'", "put it under a line [[case]]"),
        ("[[case]]\navoid='a'\n[[case]]\navod='a'", "case 2: `avod` is no key here; did you mean"),
        ("[[case]]\nprompt = 'a'", "it tests nothing"),
        ("[[case]]\ncheck = 'true'", "needs a `prompt`"),
        ("[[case]]\nexpect = [1]", "each in quotes"),
        ("[[case]]\nexpect = [' ']", "none empty"),
        ("[[case]]\nmax_bytes = '4k'", "a whole number"),
        ("[[case]]\navoid = 'a'\npath = ['a', 'b']", "`path` should be one text"),
        ("[[case]]\navoid = 'a'\npath = '../x'", "case 1: ../x is outside the repository"),
        ("[[case]]\navoid = 'a'\npath = '/x'", "from the repository's root"),
        ("[[case]]\navoid = 'a'\nhost = 'vim'", "`vim` is no host"),
        ("<<<<<<< ours\n", "merge conflict"),
        ("[[case]]".encode("utf-16"), "save the file as UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(repo, text, said):
    if text:
        repo.write(FILE, text)
    assert said in repo.refused("eval")


def test_a_case_is_appended_to_a_windows_file_redacted_and_undone(repo):
    id, mine = repo.add("Use uv, not pip"), repo.add("Mine", "--mine")
    before = "\ufeff# Ours\r\n[[case]]\r\nPath = 'web\\a.ts'\r\nexpect = 'uv, not pip' # Why"
    repo.write(FILE, before)
    repo.memory().add_case(Case(prompt='Mail "bo@example.org"\nnow', expect=(id,)))
    added = 'prompt = "Mail \\"[redacted e-mail address]\\"\\nnow"\r\n'
    added += f'expect = [\r\n    "{id}", # Use uv, not pip\r\n]\r\n'
    assert repo.read(FILE) == f"{before}\r\n\r\n[[case]]\r\n{added}"
    assert [case["ok"] for case in repo.json("eval")] == [True, True]
    assert [found["kind"] for found in repo.json("check")] == ["drafted rule"]
    with pytest.raises(Exception, match="personal entry"):
        repo.memory().add_case(Case(expect=(mine,)))
    repo.run("undo")
    assert repo.read(FILE) == before


def test_a_command_is_heard_and_one_that_is_denied_ends(repo):
    cents = repo.add("Cents", "--scope", "services/billing", "--type=rule", "--priority=high")
    repo.add("No force", "--forbid-command", "push --force")
    assert result(repo, command=f"echo x > {PRICING}", expect=[cents])["ok"]
    assert result(repo, command="git push --force", expect=["No force"], avoid=[cents])["ok"]
    assert repo.read(PRICING) == f"# {PRICING}\n" and not os.path.exists(repo.root / "x")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")).map(str.strip))
def test_any_prompt_is_read_back_as_it_was_added(prompt):
    case = Case(prompt=prompt, avoid=("a",))
    assert cases.parse(cases.appended(cases.appended(b"", case), case, {"a": prompt})) == [
        case,
        case,
    ]


@pytest.mark.parametrize("host", hosts.NAMES)
def test_an_entry_for_commits_arrives_with_the_command(repo, host):
    id = repo.add("Subjects are imperative", "--when", "commit")
    scoped = repo.add("Name the invoice", "--when", "commit", "--scope", "services/billing")
    case = {"host": host, "command": "git commit -m x"}
    assert "only offered by name" in why(repo, host=host, command="git status", expect=[id])
    assert result(repo, **case, expect=[id])["arrived"] == [id]
    assert result(repo, **case, path=PRICING, expect=[id, scoped])["ok"]


def test_text_is_found_whatever_its_case_quotes_and_emphasis(repo):
    repo.add(
        "Use **React** hooks; don’t use _classes_ or `any`. See [the “guide”](g.md), initially."
    )
    for item in (
        *("use react hooks", "don't use classes or any", 'see the "guide", init'),
        *("Use *React*", "React** HOOKS", "or `any"),
    ):
        assert result(repo, expect=[item])["ok"] and "arrived" in why(repo, avoid=[item])
    for item in ("__init__", "*.md", "---"):
        assert "no entry has" in why(repo, expect=[item])


def test_a_case_with_only_a_check_is_skipped(repo):
    assert result(repo, prompt="x", check="false")["ok"] is None
    done = repo.run("eval")
    assert done.stdout.startswith("skip  1. x") and "needs --agent" in done.stdout
    assert done.stderr == "1 case: 0 ok, 0 missed, 1 skipped.\n"


def test_a_miss_names_the_file_that_is_withheld(repo):
    id = repo.add("Use React")
    file = repo.memory().get(id).file
    repo.write(file, "<<<<<<< HEAD\n" + repo.read(file))
    for item in (id, "Use React"):
        assert f"{file} is withheld: line 1 is a merge conflict" in why(repo, expect=[item])
    assert file in result(repo, avoid=["Use React"])["notes"][0]["why"]


def test_a_miss_says_why_the_command_did_not_count(repo):
    id = repo.add("Say why", "--when", "commit")
    repo.add("No amending", "--forbid-command", "commit --amend")
    for command, reason in {
        "": "the case has no `command`",
        "git commit --dry-run": "with `--dry-run` does not count",
        "make commit": "none that hooks know for a commit",
        "gh pr create": "the command is for a pull request",
        "git commit --amend": "denied by a rule",
    }.items():
        assert reason in why(repo, command=command, expect=[id])


def test_neither_installed_hooks_nor_what_is_staged_change_a_verdict(repo):
    repo.add("Use uv")
    scoped = repo.add("Name the invoice", "--when", "commit", "--scope", "services/billing")
    repo.write(PRICING, "changed\n")
    repo.git("add", PRICING)
    write(repo, {"command": "git commit", "expect": ["uv"], "avoid": [scoped]})
    without = repo.run("eval")
    assert "none are installed for claude; run `memtui install`" in without.stderr
    repo.run("install", "claude")
    done = repo.run("eval")
    assert done.stdout == without.stdout and "install" not in done.stderr
