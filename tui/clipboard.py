"""Copies text to the clipboard by every route, and reports only what is known to have worked."""

import base64
import os
import subprocess

import pyperclip


def osc52(text: str) -> str:
    """The escape sequence that asks a terminal to set its clipboard."""
    return f"\x1b]52;c;{base64.b64encode(text.encode()).decode()}\a"


def copy(text: str, what: str, *, sent_to_terminal: bool) -> tuple[bool, str]:
    """Try the native clipboard and tmux. Returns whether any route was open, and the message."""
    # Over SSH the native clipboard is the server's, which is not where the person will paste.
    is_remote = "SSH_CONNECTION" in os.environ or "SSH_TTY" in os.environ
    copied, in_tmux = _native(text), _tmux(text)
    if copied and not is_remote:
        return True, f"Copied {what} to the clipboard."
    routes = []
    if copied:
        routes.append(f"Copied {what} to the clipboard of the machine you are logged in to.")
    if in_tmux:
        routes.append(f"Put {'it' if routes else what} in the tmux buffer.")
    if in_tmux or sent_to_terminal:
        subject = "it" if routes else what
        routes.append(f"Sent {subject} to the terminal (OSC 52), which cannot confirm the copy.")
    return bool(routes), " ".join(routes) or "not copied: there is no terminal or clipboard tool"


def _native(text: str) -> bool:
    try:
        pyperclip.copy(text)
        # The tools fail silently, with no display for one, so only reading it back is proof.
        return bool(pyperclip.paste().split() == text.split())
    except (pyperclip.PyperclipException, OSError):
        return False


def _tmux(text: str) -> bool:
    """Put the text in tmux's buffer, and return whether that worked.

    By default tmux drops a program's OSC 52, but it sends its own when given a buffer.
    """
    if "TMUX" not in os.environ:
        return False
    try:
        command = ["tmux", "load-buffer", "-w", "-"]
        subprocess.run(command, input=text.encode(), capture_output=True, timeout=5, check=True)
    except (OSError, subprocess.SubprocessError):
        return False
    return True
