"""Wall time and peak memory of whole processes, and of an app on a pseudo-terminal."""

import fcntl
import json
import os
import pty
import re
import select
import statistics
import struct
import subprocess
import sys
import termios
import threading
import time
from pathlib import Path
from typing import NamedTuple

PROGRAM = str(Path(sys.executable).with_name("memtui"))


class Timing(NamedTuple):
    seconds: float
    megabytes: float = 0


def median(timings):
    timings = list(timings)
    return Timing(statistics.median(t.seconds for t in timings), max(t.megabytes for t in timings))


def peak_megabytes(pid):
    """Linux only. The figure from `wait4` would count the benchmark's own memory at the fork."""
    try:
        status = Path(f"/proc/{pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024
    except (OSError, IndexError):
        return 0


def once(command, cwd=None, stdin=b"", env=None, *, weigh=False):
    """Weighing polls the process from a thread, which slows a short run a little."""
    pipe, quiet, peaks = subprocess.PIPE, subprocess.DEVNULL, [0]
    began = time.perf_counter()
    process = subprocess.Popen(command, cwd=cwd, env=env, stdin=pipe, stdout=quiet, stderr=pipe)

    def poll():
        while process.returncode is None:
            peaks.append(peak_megabytes(process.pid))
            time.sleep(0.001)

    if weigh:
        threading.Thread(target=poll, daemon=True).start()
    errors = process.communicate(stdin)[1]
    assert process.returncode == 0, (command, errors)
    return Timing(time.perf_counter() - began, max(peaks))


def repeated(run, budget=1.0):
    """The median of as many runs as fit the budget, from 3 to 25. `run` takes `weigh`."""
    run(weigh=False)
    peak, timings = run(weigh=True).megabytes, []
    while len(timings) < 3 or (len(timings) < 25 and sum(t.seconds for t in timings) < budget):
        timings.append(run(weigh=False))
    return median(timings)._replace(megabytes=peak)


def bare_python():
    return repeated(lambda weigh: once([sys.executable, "-c", "pass"], weigh=weigh), budget=0.1)


class Server:
    """An MCP server, spoken to directly: a client library would add its own time."""

    def __init__(self, command, cwd, env=None):
        self._began = time.perf_counter()
        pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
        self._process = subprocess.Popen(
            command, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=quiet
        )
        about = {"name": "benchmark", "version": "1"}
        self._ask(
            "initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about}
        )
        self._send({"method": "notifications/initialized"})

    def first(self, name, **arguments):
        """From the start of the process."""
        self.call(name, **arguments)
        return Timing(time.perf_counter() - self._began)

    def call(self, name, **arguments):
        began = time.perf_counter()
        result = self._ask("tools/call", {"name": name, "arguments": arguments})
        assert not result.get("isError"), result
        return Timing(time.perf_counter() - began, 0)

    def close(self):
        peak = peak_megabytes(self._process.pid)
        self._process.kill()
        self._process.wait()
        return Timing(0, peak)

    def _send(self, message):
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._process.stdin.flush()

    def _ask(self, method, params):
        self._send({"id": 1, "method": method, "params": params})
        while "id" not in (answer := json.loads(self._process.stdout.readline())):
            pass
        return answer["result"]


class Terminal:
    def __init__(self, command, cwd):
        self._fd, child = pty.openpty()
        fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 120, 0, 0))
        env = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self._began = time.perf_counter()
        self._process = subprocess.Popen(
            command, cwd=cwd, env=env, stdin=child, stdout=child, stderr=child
        )
        os.close(child)

    def until(self, pattern, patience=120):
        """From the last key, or the start, until the pattern is drawn."""
        seen, deadline = b"", time.monotonic() + patience
        while not re.search(pattern.encode(), seen):
            left = deadline - time.monotonic()
            assert left > 0 and select.select([self._fd], [], [], left)[0], (pattern, seen[-500:])
            seen += os.read(self._fd, 1 << 20)
        return Timing(time.perf_counter() - self._began)

    def settle(self, quiet=0.3):
        deadline = time.monotonic() + 3 * quiet  # A blinking cursor is never quiet for long.
        while time.monotonic() < deadline and select.select([self._fd], [], [], quiet)[0]:
            os.read(self._fd, 1 << 20)

    def press(self, keys, shows):
        while select.select([self._fd], [], [], 0)[0]:  # What was drawn earlier must not count.
            os.read(self._fd, 1 << 20)
        self._began = time.perf_counter()
        os.write(self._fd, keys.encode())
        timing = self.until(shows, patience=15)
        self.settle(0.12)
        return timing

    def close(self):
        peak = peak_megabytes(self._process.pid)
        self._process.kill()
        self._process.wait()
        os.close(self._fd)
        return peak
