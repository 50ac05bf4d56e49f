"""Drift on real history: instructions approved at an old commit, then checked at the newest."""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks import data
from benchmarks.stores import git, use_scratch_home
from benchmarks.timing import PROGRAM, bare_python, once


def switch(root, commit):
    # A mirror may lack its largest files, which git reports and nothing here needs.
    subprocess.run(["git", "checkout", "-qf", "--detach", commit], cwd=root, capture_output=True)
    git(root, "reset", "-q", commit)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository")
    parser.add_argument("dates", nargs="+", help="when the instruction files are approved")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        use_scratch_home(scratch)
        git(scratch, "clone", "-q", "--no-checkout", "--shared", options.repository, "clone")
        root = Path(scratch) / "clone"
        newest = git(root, "rev-parse", "HEAD").strip()
        for date in options.dates:
            old = git(root, "rev-list", "-1", "--first-parent", f"--before={date}", newest).strip()
            switch(root, old)
            subprocess.run([PROGRAM, "import"], cwd=root, capture_output=True)
            data.memtui(root, "approve", "--all")
            stamp = git(root, "log", "-1", "--format=%cI").strip()
            for file in root.glob(".memory/scopes/**/*.md"):
                head, _, rest = file.read_text().partition("\nverified: ")
                file.write_text(f"{head}\nverified: {{at: '{stamp}'}}\n" + rest.partition("\n")[2])
            switch(root, newest)
            entries, unit = json.loads(data.memtui(root, "list", "--json")), bare_python().seconds
            first, again = (once([PROGRAM, "check"], root).seconds / unit for _ in range(2))
            findings = json.loads(data.memtui(root, "check", "--json"))
            since = git(root, "rev-list", "--count", f"{old}..{newest}").strip()
            print(
                f"{date}: {len(entries)} entries, {since} commits; "
                f"check {first:.0f}x, again {again:.0f}x"
            )
            every = json.loads(data.memtui(root, "list", "--origin", "all", "--json"))
            bodies = {entry["id"]: entry["body"] for entry in every}
            for finding in findings:
                print(f"- {finding['kind']}: {finding['message']} {finding['evidence']}")
                for id in finding["ids"][:2] * (finding["kind"] != "over budget"):
                    print("    " + " ".join(bodies[id].split())[:260])
            git(root, "clean", "-qfdx")
            shutil.rmtree(root / ".git/memtui")


if __name__ == "__main__":
    main()
