import copy
import random

from memtui.agents.transcripts import capturing, sources
from memtui.store.storage import sessions
from support.transcripts import claude, write

END = {"type": "exec_command_end", "command": ["sh", "-c", "a | b"], "exit_code": 1}
CODEX = [
    {"type": "session_meta", "payload": {"id": "s", "cwd": "/sample"}},
    {"type": "event_msg", "payload": {"type": "task_started", "turn_id": "1"}},
    {"type": "event_msg", "payload": END | {"aggregated_output": "error: no"}},
    {"type": "event_msg", "payload": {"type": "patch_apply_end", "changes": {"/sample/a": {}}}},
    {"type": "event_msg", "payload": {"type": "user_message", "message": "last"}},
]
CLAUDE = claude("first", ("Bash", {"command": "a"}, "no"), ("Edit", {"file_path": "a"}, ""), "last")
ODD = (None, 7, [], [7], {"a": 7}, "", "\0", "\ud83d", "/\0/a/b", "/" + "a/" * 3000)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def test_a_mangled_record_costs_no_other(repo, tmp_path):
    repository, chance = repo.store().repository, random.Random(1)
    for number in range(300):
        rows = copy.deepcopy(chance.choice((CLAUDE, CODEX)))
        holder, key = chance.choice(list(places(rows[:-1])))
        holder[key] = chance.choice(ODD)
        rows = [row | {"timestamp": f"2027-01-02T09:00:00.{number:03}Z"} for row in rows]
        rows[0]["sessionId"] = str(number)
        found = sources.opened(write(tmp_path / f"{number}.jsonl", rows))
        (note,) = capturing.capture(repository, found).notes
        assert list(sessions.moments(repository, note))[-1].text == "last", rows
