"""Finds what a tool call touches, from its arguments, which are alike for every host."""

import json
import os
import re
from typing import Any

from memtui.agents.calls.call import Touch, text_in
from memtui.agents.calls.patch import in_patch

_PATH = ("file_path", "filePath", "path", "notebook_path", "absolute_path", "dir_path")
_NEW = ("new_string", "new_str", "newString", "new_source")
_OLD = ("old_string", "old_str", "oldString")
_WHOLE = ("content", "file_text", "contents")
_WRITERS = (
    "edit",
    "multiedit",
    "write",
    "create",
    "replace",
    "write_file",
    "delete",
    "notebookedit",
)


def touches(tool: str, arguments: Any, cwd: str) -> tuple[list[Touch], str]:
    """Return the absolute paths that a tool call touches, and its shell command or ""."""
    # Some hosts send the arguments as JSON text. A shell command can start with a brace too.
    if isinstance(arguments, str) and re.match(r'\{\s*+(?:["}]|$)', arguments):
        try:
            arguments = json.loads(arguments)
        except (ValueError, RecursionError):
            raise ValueError("the tool's arguments are not a JSON object") from None
    text = command_in(arguments)
    if text.lstrip().startswith("*** Begin Patch"):
        return in_patch(text, cwd), ""
    if text:
        from memtui.agents.calls import shell

        folder = os.path.join(
            cwd, text_in(arguments, "workdir", "dir_path", "cwd", "working_directory")
        )
        return shell.touches(text, folder), text
    path = text_in(arguments, *_PATH)
    if not path:
        return [], ""
    path = os.path.join(cwd, path)
    edits = arguments.get("edits") if isinstance(arguments.get("edits"), list) else [arguments]
    if tool.lower() not in _WRITERS and not any(text_in(edit, *_NEW, *_WHOLE) for edit in edits):
        return [Touch(path)], ""
    if whole := text_in(arguments, *_WHOLE):
        return [Touch(path, True, whole, None)], ""
    return [Touch(path, True, text_in(edit, *_NEW), text_in(edit, *_OLD)) for edit in edits], ""


def command_in(arguments: Any) -> str:
    """The shell command or patch, if the arguments are those of one."""
    if isinstance(arguments, str):
        return arguments
    if text_in(arguments, *_PATH[:-1]):  # An editor tool's `command` is `view` or `create`.
        return ""
    if isinstance(arguments, dict) and isinstance(arguments.get("command"), list):
        import shlex

        return shlex.join(map(str, arguments["command"]))
    return text_in(arguments, "command", "cmd", "patchText", "patch")
