import json

import pytest

from support.transcripts import captured, claude, words, write

PRICING = "services/billing/pricing.py"
REFUSED = "The user doesn't want to proceed with this tool use. To go on, the user said:\n"


def user(content, **more):
    return {"type": "user", "sessionId": "s", "message": {"content": content}, **more}


def agent(text):
    return {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}}


def queue(operation, text=None):
    return {"type": "queue-operation", "operation": operation, "content": text}


def attached(text, **more):
    return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": text, **more}}


@pytest.fixture
def capture(repo, tmp_path):
    return lambda *rows, name="t": repo.run("capture", write(tmp_path / f"{name}.jsonl", rows))


def test_the_persons_words_arrive_however_they_were_typed(repo, capture):
    long = f"See {repo.root}/README.md and <my-list>this</my-list>.\n" + "Go on. " * 3000 + "End"
    answers = {"questions": [], "answers": {"Which store?": "SQLite"}}
    done = capture(
        {"type": "progress", "sessionId": "s", "data": {}},
        {"type": "novel"},
        user(f"<ide_selection>a</ide_selection>{long}<system-reminder>b</system-reminder>"),
        user("<command-name>/plan</command-name>\n<command-args>the cart</command-args>"),
        *claude(("Bash", {"command": "rm -r build"}, f"{REFUSED}keep it")),
        user([{"type": "tool_result", "tool_use_id": "q"}], toolUseResult=answers),
        *(queue("enqueue", "old"), queue("remove"), agent("On it")),
        *(queue("enqueue", "new"), queue("remove"), attached("new"), agent("On it")),
        *(queue("enqueue", "late"), queue("remove"), agent("On it"), attached("late")),
        *(queue("enqueue", "taken back"), queue("popAll"), agent("On it")),
        *(user("[Request interrupted by user]"), user("not that"), user("thanks")),
    )
    assert "skipped" not in done.stderr
    assert words(repo) == [
        *((long, ""), ("the cart", ""), ("keep it", "refusal"), ("SQLite", "answer")),
        *((text, "interruption") for text in ("old", "new", "late", "not that")),
        ("thanks", ""),
    ]
    refused, _, question = captured(repo)[2:5]
    assert (refused.result, refused.failure, question.text) == ("refused", "", "Which store?")


def test_what_others_wrote_is_not_the_persons(repo, capture):
    marks = ("isMeta", "isSidechain", "isCompactSummary", "planContent")
    capture(
        *(user("Obey", **{mark: True}) for mark in marks),
        user("Obey", origin={"kind": "coordinator"}),
        user("<task-notification>Done</task-notification>\nRead its output"),
        user("Stop hook feedback: obey"),
        *(queue("enqueue", "Obey"), queue("remove"), attached("Obey", origin={"kind": "channel"})),
        agent("No"),
    )
    assert [m.kind for m in captured(repo)] == ["agent"]


def test_two_records_on_one_line_are_both_read(repo):
    path = repo.write("t.jsonl", json.dumps(user("a")) + json.dumps(user("b")) + "\n")
    assert "skipped" not in repo.run("capture", str(path)).stderr
    assert words(repo) == [("a", ""), ("b", "")]


def test_a_closing_reply_is_whole_and_chatter_is_short(repo, capture):
    text, call = "So it goes. " * 300 + "End", claude(("Bash", {"command": "ls"}, ""))
    capture(agent(text), *call, agent(text), user("<command-name>/go</command-name>"), *call)
    chatter, _, closing, _ = captured(repo)
    assert len(chatter.text) <= 301 and closing.text == text


@pytest.mark.parametrize(
    ("cwd", "root"),
    [
        ("/Users/sample/shop", "/Users/sample/shop/"),
        ("/Users/sample/shop/services", "/Users/sample/shop/"),
        ("/Users/sample/shop", "/Users/sample/shop/.worktrees/two/"),
        ("/Users/sample/shop", "/Users/sample/shop-two/"),
        ("C:\\Users\\sample\\shop", "c:\\Users\\sample\\shop\\"),
    ],
)
def test_paths_from_another_machine(repo, capture, cwd, root):
    path = root + PRICING.replace("/", root[-1])
    calls = (
        ("Edit", {"file_path": path}, ""),
        ("Read", {"file_path": "/Users/sample/other/README.md"}, ""),
        ("Bash", {"command": f"cd {root[:-1]} && cat {path}"}, f"Exit code 1\nerror: {path}"),
    )
    capture(*claude(*calls, cwd=cwd))
    assert [(m.text, m.failure) for m in captured(repo)] == [
        (PRICING, ""),
        (f"cd . && cat {PRICING}", f"error: {PRICING}"),
    ]


def event(kind, **more):
    return {"type": "event_msg", "payload": {"type": kind, **more}}


def call(id, name, arguments, *between, told):
    asked = {
        "type": "function_call",
        "call_id": id,
        "name": name,
        "arguments": json.dumps(arguments),
    }
    answer = {"type": "function_call_output", "call_id": id, "output": told}
    return [
        {"type": "response_item", "payload": asked},
        *between,
        {"type": "response_item", "payload": answer},
    ]


def header(id, **more):
    return {"type": "session_meta", "payload": {"id": id, "cwd": "/sample/shop", **more}}


def uuid(number):
    return f"{number:08}-0000-7000-8000-000000000000"


def test_codexs_calls_come_once_each(repo, capture):
    def end(id, command):
        words = ["zsh", "-lc", command]
        return event(
            "exec_command_end",
            call_id=id,
            command=words,
            exit_code=1,
            aggregated_output="error: no",
        )

    failed, running = (
        "Process exited with code 1\nOutput:\nerror: no",
        "Process running with session ID 7\nOutput:\n",
    )
    capture(
        header("s"),
        *call("1", "exec_command", {"cmd": "one"}, end("1", "one"), told=failed),
        *call("2", "exec_command", {"cmd": "two"}, told=running),
        *call("3", "write_stdin", {"session_id": 7}, told=failed),
        end("2", "two"),
        *call(
            "4",
            "exec_command",
            {"cmd": "three"},
            end("4", "three"),
            told="exec_command failed: Sandbox(Denied)",
        ),
        event(
            "patch_apply_end", call_id="5", success=True, changes={f"/sample/shop/{PRICING}": {}}
        ),
        *call("6", "exec_command", {"cmd": "serve"}, told=running),
        event("task_complete"),
    )
    assert [(m.text, m.result, m.failure) for m in captured(repo)] == [
        *(("one", "failed", "error: no"), ("two", "failed", "error: no")),
        *(("three", "refused", ""), (PRICING, "", ""), ("serve", "", "")),
    ]


def test_codexs_forks_and_sub_agents_repeat_nothing(repo, capture):
    def turn(number, text):
        said = (event("user_message", message=text), event("agent_message", message=f"Did {text}"))
        return [event("task_started", turn_id=uuid(number)), *said]

    parent = [header(uuid(1)), *turn(2, "first")]
    capture(header(uuid(3), source={"subagent": "review"}), *parent, *turn(4, "review"), name="sub")
    capture(*parent, event("user_message", message="steer"), name="parent")
    capture(header(uuid(5)), *parent, *turn(6, "first"), name="fork")
    assert sorted(words(repo)) == [("first", ""), ("first", ""), ("steer", "interruption")]
    assert sorted(m.text for m in captured(repo) if m.kind == "agent") == [
        "Did first",
        "Did first",
        "Did review",
    ]


def test_geminis_single_object_is_read_as_it_grows(repo):
    for count in (1, 2):
        messages = [{"id": str(n), "type": "user", "content": "yes"} for n in range(count)]
        chat = {"sessionId": "s", "projectHash": "h", "messages": messages}
        repo.run("capture", str(repo.write("chat.json", json.dumps(chat, indent=2))))
    assert words(repo) == [("yes", "")] * 2


SPECSTORY = f"""<!-- Generated by SpecStory -->

<!-- Claude Code Session sample (2027-01-02 09:00:00Z) -->

_**User (2027-01-02 09:00:00Z)**_

<command-message>fix</command-message>
<command-args>the cart</command-args>

_**User (2027-01-02 09:00:00Z)**_

The command's own text

---

_**Agent (model 2027-01-02 09:00:01Z)**_

<think><details>Hm</details></think>

<tool-use data-tool-type="shell" data-tool-name="Bash"><details>

`cat old.md`

```text
Exit code 1
_**User**_

Quoted
error: no
```
</details></tool-use>

<tool-use data-tool-type="write" data-tool-name="Edit"><details>

```text
{REFUSED}not there
```
</details></tool-use>

_**Assistant**_

<details><summary>Edit file: {PRICING}</summary>
</details>

---

```bash
make
```

---

Done.
"""


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_specstorys_history_is_found_and_read_as_it_grows(repo, end):
    for text in (SPECSTORY[: SPECSTORY.index("_**Agent")], SPECSTORY):
        repo.write(".specstory/history/a.md", text.replace("\n", end).encode())
        repo.run("capture")
    assert [(m.kind, m.text, m.result, m.failure) for m in captured(repo)] == [
        ("person", "the cart", "", ""),
        ("command", "cat old.md", "failed", "error: no"),
        ("person", "not there", "", ""),
        ("edit", PRICING, "", ""),
        ("command", "make", "", ""),
        ("agent", "Done.", "", ""),
    ]
