import os
import signal
import subprocess

import pytest

from memtui.store.repo import processes


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_while_a_program_starts_still_ends_it(tmp_path, monkeypatch, request, number):
    before, started = signal.signal(number, signal.default_int_handler), []
    request.addfinalizer(lambda: signal.signal(number, before))

    class Interrupted(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            started.append(self)
            signal.raise_signal(number)

    monkeypatch.setattr(subprocess, "Popen", Interrupted)
    with pytest.raises(KeyboardInterrupt):
        processes.run(["sleep", "20"], str(tmp_path), os.environ, b"", 30)
    assert [process.poll() for process in started] == [-signal.SIGTERM]
    assert signal.getsignal(number) is signal.default_int_handler
