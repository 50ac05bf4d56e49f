"""Finds what a tool call touches, from a table of known tools. Any other tool only reads."""

import json
import os
import re
import sys

from memtui.agents.calls import patch
from memtui.agents.calls.call import CommandLine, Dialect, Touch, text_in
from memtui.store.errors import Refusal
from memtui.store.light import Any, NamedTuple
from memtui.store.repo.repository import Repository

_FILE = ("file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file")
_ALL = ("replace_all", "replaceAll", "allow_multiple")


class _Editor(NamedTuple):
    """Which arguments of a tool say what it writes. Hosts spell them differently."""

    path: tuple[str, ...] = _FILE
    new: tuple[str, ...] = ()
    old: tuple[str, ...] = ()
    whole: tuple[str, ...] = ()
    each: str = ""
    """A list of edits, each of which has these arguments."""
    removes: bool = False
    moves_to: str = ""
    others: tuple[str, ...] = ()
    """The rest of an MCP tool's arguments. One that takes more is another server's namesake."""

    def takes(self, arguments: dict[str, Any]) -> bool:
        known = (*self.path, *self.new, *self.old, *self.whole, *self.others)
        return not arguments.keys() - {*known, self.each, self.moves_to}


_WRITE = _Editor(whole=("content", "file_text", "contents"))
_EDIT = _Editor(
    new=("new_string", "new_str", "newString", "insert_text"),
    old=("old_string", "old_str", "oldString"),
    whole=_WRITE.whole,
    each="edits",
)
_EDITORS = {
    **dict.fromkeys(("write", "write_file", "create", "create_file"), _WRITE),
    **dict.fromkeys(("edit", "multiedit", "replace", "strreplace", "str_replace"), _EDIT),
    **dict.fromkeys(("replace_string_in_file", "search_replace", "str_replace_editor"), _EDIT),
    **dict.fromkeys(("delete", "delete_file"), _Editor(removes=True)),
    "multi_replace_string_in_file": _EDIT._replace(each="replacements"),
    "insert_edit_into_file": _Editor(new=("code",)),
    "notebookedit": _Editor(new=("new_source",)),
    "edit_notebook_file": _Editor(new=("newCode",)),
}
_SERENA = ("relative_path",)
_SYMBOL = _Editor(_SERENA, ("body",), others=("name_path",))
_LINES = _Editor(_SERENA, ("content",), others=("line", "start_line", "end_line"))
_MATCHES = _Editor(
    _SERENA, ("repl",), ("needle", "regex"), others=("mode", "allow_multiple_occurrences")
)
_MCP_EDITORS = {
    "write_file": _Editor(("path",), whole=("content",)),
    "edit_file": _Editor(("path",), ("newText",), ("oldText",), each="edits", others=("dryRun",)),
    "move_file": _Editor(("source",), removes=True, moves_to="destination"),
    "create_text_file": _Editor(_SERENA, whole=("content",)),
    "rename_symbol": _Editor(_SERENA, ("new_name",), others=("name_path",)),
    "safe_delete_symbol": _Editor(_SERENA, others=("name_path_pattern",)),
    **dict.fromkeys(("replace_content", "replace_regex"), _MATCHES),
    **dict.fromkeys(("replace_lines", "insert_at_line", "delete_lines"), _LINES),
    **dict.fromkeys(
        ("replace_symbol_body", "insert_after_symbol", "insert_before_symbol"), _SYMBOL
    ),
}
_NATIVE = Dialect.POWERSHELL if sys.platform == "win32" else Dialect.BASH
_SHELLS = {
    **dict.fromkeys(("bash", "monitor", "exec_command", "shell_command"), Dialect.BASH),
    **dict.fromkeys(("shell", "run_shell_command", "run_in_terminal", "run_terminal_cmd"), _NATIVE),
    "local_shell": Dialect.BASH,
    "powershell": Dialect.POWERSHELL,
}
_MCP_SHELLS = {"execute_shell_command": Dialect.BASH}


def touches(tool: str, arguments: Any, cwd: str) -> tuple[list[Touch], str]:
    """Return the absolute paths that a tool call touches, and its `CommandLine` or ""."""
    # Some hosts send the arguments as JSON text. A shell command can start with a brace too.
    if isinstance(arguments, str) and re.match(r'\{\s*+(?:["}]|$)', arguments):
        try:
            arguments = json.loads(arguments)
        except (ValueError, RecursionError):
            raise ValueError("the tool's arguments are not a JSON object") from None
    tool, text = tool.lower(), command_in(arguments)
    dialect = _SHELLS.get(tool) or _MCP_SHELLS.get(mcp_name(tool))
    if (dialect or tool in ("apply_patch", "patch")) and text.lstrip().startswith(patch.BEGIN):
        return patch.in_patch(text, cwd), ""
    if dialect and text:
        from memtui.agents.calls import shell

        folder = text_in(arguments, "workdir", "dir_path", "cwd", "working_directory")
        if isinstance(arguments, dict) and isinstance(arguments.get("command"), list):
            dialect = Dialect.BASH  # As `command_in` quoted it.
        line = CommandLine(text, os.path.join(cwd, folder), dialect)
        return shell.touches(line), line
    if not isinstance(arguments, dict):
        return [], ""
    if editor := _editor(tool, arguments):
        return _writes(editor, arguments, cwd), ""
    return _reads(arguments, cwd), ""


def command_in(arguments: Any) -> str:
    """The shell command or patch, if the arguments look like those of one."""
    if isinstance(arguments, str):
        return arguments
    if text_in(arguments, *_FILE):  # An editor tool's `command` is `view` or `create`.
        return ""
    if isinstance(arguments, dict) and isinstance(arguments.get("command"), list):
        import shlex

        return shlex.join(map(str, arguments["command"]))
    if (text := text_in(arguments, "input")).lstrip().startswith(patch.BEGIN):
        return text
    return text_in(arguments, "command", "cmd", "patchText", "patch")


def mcp_name(tool: str, names: tuple[str, ...] = (*_MCP_EDITORS, *_MCP_SHELLS)) -> str:
    """Return the known MCP tool that this is, or "". Each host puts the server's name first."""
    spelled = "_" + tool.replace("-", "_").replace(":", "_").replace("/", "_").replace(".", "_")
    return next((name for name in names if spelled.endswith(f"_{name}")), "")


def _editor(tool: str, arguments: dict[str, Any]) -> _Editor | None:
    if arguments.get("dryRun") is True or arguments.get("command") == "view":
        return None
    served = _MCP_EDITORS.get(mcp_name(tool))
    return _EDITORS.get(tool) or (served if served and served.takes(arguments) else None)


def _writes(editor: _Editor, arguments: dict[str, Any], cwd: str) -> list[Touch]:
    folder = _project(cwd) if editor.path == _SERENA else cwd
    edits = arguments.get(editor.each)
    found = []
    for edit in edits if edits and isinstance(edits, list) else [arguments]:
        if not (name := text_in(edit, *editor.path) or text_in(arguments, *editor.path)):
            continue
        path = os.path.join(folder, name)
        if whole := text_in(edit, *editor.whole):
            found.append(Touch(path, True, whole, None))
        else:
            new, old = text_in(edit, *editor.new), text_in(edit, *editor.old)
            everywhere = isinstance(edit, dict) and any(edit.get(key) is True for key in _ALL)
            found.append(Touch(path, True, new, old, goes=editor.removes, everywhere=everywhere))
        if destination := text_in(edit, editor.moves_to):
            found.append(Touch(os.path.join(folder, destination), True, "", None, source=path))
    return found


def _reads(arguments: dict[str, Any], cwd: str) -> list[Touch]:
    if name := text_in(arguments, *_FILE, "dir_path"):
        return [Touch(os.path.join(cwd, name))]
    if name := text_in(arguments, *_SERENA):
        return [Touch(os.path.join(_project(cwd), name))]
    several = arguments.get("include") or arguments.get("paths")
    if not isinstance(several, list):
        return []
    # Of a glob, the folder before its first wildcard, and then the files that it matches.
    names = (re.sub(r"(?s)(?<![^/])[^/*?]*+[*?].*", "", n) for n in several if isinstance(n, str))
    from memtui.agents.calls import git_paths

    files = git_paths.globbed(_texts(several), _texts(arguments.get("exclude")), cwd)
    return [Touch(os.path.join(cwd, name)) for name in dict.fromkeys((*names, *files))]


def _texts(values: Any) -> list[str]:
    return [v for v in values if v and isinstance(v, str)] if isinstance(values, list) else []


def _project(cwd: str) -> str:
    """Return the folder that Serena's paths start from."""
    try:
        return Repository.holding(cwd).root
    except Refusal:
        return cwd
