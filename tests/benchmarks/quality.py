"""Measures what memtui keeps, delivers and finds, on a folder of third-party data."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import adoption, distilling, retrieval, stores

PARTS = {
    "import": adoption.imports,
    "unsplit": adoption.unsplit,
    "hooks": retrieval.hooks,
    "budget": retrieval.budget,
    "pathrule": retrieval.pathrule,
    "devmembench": retrieval.devmembench,
    "distill": distilling.many,
    "transcript": distilling.large,
    "locomo": retrieval.locomo,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    for part in options.only:
        with tempfile.TemporaryDirectory() as scratch:
            stores.use_scratch_home(scratch)
            PARTS[part](options.data.resolve(), Path(scratch))


if __name__ == "__main__":
    main()
