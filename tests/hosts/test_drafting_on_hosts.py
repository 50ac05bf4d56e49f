import json
import re

import pytest

from hosts.real_hosts import NAMES, needs_hosts, real_host
from support.documents import committed, id_of

pytestmark = needs_hosts
WORDS = "Keep floats out of billing, as they are not exact."
PARAGRAPH = f"{WORDS} Ask ada@example.com."


@pytest.mark.parametrize("name", NAMES)
def test_a_real_host_drafts_a_rule_with_no_tools_and_no_hooks(repo, name):
    committed(repo, {"AGENTS.md": f"# Money\n\n{PARAGRAPH}\n"})
    rule = {"entry": id_of(repo, "Money"), "quote": WORDS, "kind": "content", "unchecked": ""}
    rule |= {"pattern": r"\bfloat\(", "folder": "services/billing", "globs": ["*.py"]}
    answer = {"rules": [rule | {"breaks": "float(a)", "keeps": "int(a)"}]}
    repo.run("install", name)
    script = [("StructuredOutput", answer) if name == "claude" else (None, json.dumps(answer))]
    with real_host(name, repo, script) as host:
        done = host.run("memtui", "check", "--agent", name)
        sent = host.model.requests[0]
    filed = [(own["body"], own["forbid"], own["enforce"]) for own in repo.inbox()]
    assert filed == [(PARAGRAPH, {"content": rule["pattern"]}, "warn")], done.stderr
    assert WORDS in sent and "ada@" not in sent and "[memtui]" not in sent
    assert not re.search(r'"name": ?"(?:[Bb]ash|exec_command|run_shell_command)"', sent)
