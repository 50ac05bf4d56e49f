"""Measures what memtui keeps, delivers and finds, on a folder of third-party data."""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks import adoption, distilling, retrieval

PARTS = {
    "import": adoption.imports,
    "unsplit": adoption.unsplit,
    "hooks": retrieval.hooks,
    "budget": retrieval.budget,
    "pathrule": retrieval.pathrule,
    "devmembench": retrieval.devmembench,
    "distill": distilling.turns,
    "transcript": distilling.large,
    "locomo": retrieval.locomo,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        os.environ.pop(name, None)
    # The model stays where it is when the home folder is swapped for a scratch one.
    os.environ.setdefault("HF_HOME", os.path.expanduser("~/.cache/huggingface"))
    for part in options.only:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["HOME"] = scratch
            PARTS[part](options.data.resolve(), Path(scratch))


if __name__ == "__main__":
    main()
