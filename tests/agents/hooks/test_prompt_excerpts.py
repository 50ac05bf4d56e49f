import json

import pytest

ITEMS = [f"- Touch the table number {n} by hand." for n in range(60)] + ["- Refund a gift voucher."]


def hook(repo, event, **payload):
    payload = json.dumps({"session_id": "s", "cwd": str(repo.root), **payload})
    return repo.spawn("hook", "claude", event, input=payload).stdout


@pytest.fixture
def id(repo):
    body = "Never do these.\n\n" + "\n".join(ITEMS)
    id = repo.add(body, "--type", "guide", "--title", "Limits", "--scope", "web")
    text = hook(repo, "UserPromptSubmit", prompt="refund a gift voucher")
    assert "Never do these." in text and ITEMS[-1] in text and ITEMS[0] not in text
    return id


def test_an_excerpt_does_not_count_as_the_whole_guide(repo, id):
    read = {"tool_name": "Read", "tool_input": {"file_path": str(repo.root / "web/routes/i.tsx")}}
    assert ITEMS[0] in hook(repo, "PreToolUse", **read) + hook(repo, "PostToolUse", **read)


def test_an_excerpt_is_withdrawn_with_its_guide(repo, id):
    repo.run("archive", id)
    assert id in hook(repo, "UserPromptSubmit", prompt="carry on")
