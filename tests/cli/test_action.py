import os
import subprocess
from pathlib import Path

import pytest

from support.repo import PROGRAM, Repo

SCRIPT = Path(__file__).parents[2] / "scripts" / "action"


@pytest.fixture
def clone(repo, tmp_path):
    repo.add("Money is cents.", "--scope", "services/billing", "--forbid-content", r"float\(")
    repo.commit()
    repo.git("clone", "-q", ".", str(tmp_path / "clone"))
    return Repo(tmp_path / "clone")


def action(repo, **given):
    summary = repo.root.with_name("summary.md")
    summary.write_text("")
    env = {**os.environ, "RANGE": "", "BEFORE": "", "TARGET": "main", **given}
    env |= {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    env["PATH"] = f"{Path(PROGRAM).parent}:{env['PATH']}"
    done = subprocess.run(["bash", SCRIPT], cwd=repo.root, env=env, capture_output=True, text=True)
    return done.returncode, done.stdout, summary.read_text()


def test_a_pull_request_that_breaks_a_rule_fails_and_its_cases_still_run(clone):
    clone.write("services/billing/pricing.py", "total = float('[a](b)')\n")
    clone.write(".memory/evals.toml", '[[case]]\npath = "services/billing"\nexpect = ["cents"]\n')
    clone.commit()
    status, printed, summary = action(clone)
    assert status == 1
    assert "::error file=services/billing/pricing.py,line=1" in printed
    assert "- **broken rule**: `services/billing/pricing.py:1` `" in summary
    assert "1 case: 1 ok, 0 missed." in summary


def test_a_miss_alone_fails_it(clone):
    clone.write(".memory/evals.toml", '[[case]]\npath = "web"\nexpect = ["Money is cents"]\n')
    clone.commit()
    status, _, summary = action(clone)
    assert (status, "0 errors" in summary, "1 missed" in summary) == (1, True, True)


def test_a_push_is_checked_from_the_commit_before_it_or_else_from_the_default_branch(clone):
    clone.write("services/billing/pricing.py", "total = float(1)\n")
    clone.commit()
    before = clone.git("rev-parse", "HEAD")
    clone.add("Use tabs.")
    clone.commit()
    status, _, summary = action(clone, BEFORE=before)
    assert (status, "gains fact" in summary, "memtui eval" in summary) == (0, True, False)
    assert action(clone, BEFORE="0" * 40)[0] == 1
    assert action(clone, RANGE="HEAD~1...HEAD")[0] == 0


def test_a_shallow_checkout_is_told_what_to_set(clone, tmp_path):
    clone.git("clone", "-q", "--depth=1", clone.root.as_uri(), str(tmp_path / "shallow"))
    status, printed, _ = action(Repo(tmp_path / "shallow"))
    assert (status, "fetch-depth: 0" in printed) == (1, True)
