"""Finds input on which a reader's time grows faster than its length.

Each mark of a reader's syntax is repeated inside its sample. The arguments choose readers.
"""

import sys
import time

from support.parsers import PARSERS

SHORT, LONG = 2_000, 16_000


def seconds(read, text):
    start = time.process_time()
    read(text)
    return time.process_time() - start


def repeated(mark, size):
    """The mark again and again, with a new number each time for an `N` in it."""
    return "".join(mark.replace("N", str(n)) for n in range(size // len(mark)))


def main():
    for name in sys.argv[1:] or PARSERS:
        read, sample, marks = PARSERS[name]
        read(sample)
        for mark in (mark for mark in dict.fromkeys(marks) if len(mark) < 100):
            for at in (0, len(sample) * 2 // 3):
                texts = [sample[:at] + repeated(mark, n) + sample[at:] for n in (SHORT, LONG)]
                short = seconds(read, texts[0])
                long = seconds(read, texts[1]) if short < 0.3 else float("inf")
                if long > 0.05 and long > 2.5 * short * LONG / SHORT:
                    print(f"{name}: {mark!a} at {at}: {short:.3f} s, then {long:.3f} s", flush=True)


if __name__ == "__main__":
    main()
