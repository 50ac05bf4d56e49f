import json
import re

import pytest


class Session:
    """One agent's calls to the installed program, in Claude Code's words unless told otherwise."""

    def __init__(self, repo, host="claude", id="one"):
        self.repo, self.host, self.id = repo, host, id

    def raw(self, event, **payload):
        payload = {
            "session_id": self.id,
            "cwd": str(self.repo.root),
            "transcript_path": "",
            **payload,
        }
        done = self.repo.spawn("hook", self.host, event, input=json.dumps(payload))
        assert (done.returncode, done.stderr) == (0, "")
        assert len(done.stdout.encode()) < 10_000
        return json.loads(done.stdout) if done.stdout else None

    def context(self, event, **payload):
        """What it is told, less the lines about proposing."""
        return re.sub(
            r"(?m)^\[memtui\] (Propose for|To do so|If the person's).*\n",
            "",
            self.told(event, **payload),
        )

    def told(self, event, **payload):
        return (
            (self.raw(event, **payload) or {})
            .get("hookSpecificOutput", {})
            .get("additionalContext", "")
        )

    def prompt(self, text):
        return self.context("UserPromptSubmit", prompt=text)

    def tool(self, name, event="PreToolUse", **arguments):
        return self.context(event, tool_name=name, tool_input=arguments)

    def start(self, **payload):
        return self.context("SessionStart", **payload)

    def read(self, path, **payload):
        """All that is said before and after a file is read."""
        call = {"tool_name": "Read", "tool_input": {"file_path": str(self.repo.root / path)}}
        return "".join(self.context(e, **call, **payload) for e in ("PreToolUse", "PostToolUse"))

    def denial(self, name, **arguments):
        answer = self.raw("PreToolUse", tool_name=name, tool_input=arguments) or {}
        return answer.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


@pytest.fixture
def session(repo):
    return lambda *arguments: Session(repo, *arguments)


@pytest.fixture
def agent(session):
    return session()
