from memtui.store.repo import diffs
from memtui.store.repo.diffs import Changed

ODD = 'a "b"\tc/é\nd.py'


def test_each_patch_goes_with_its_file_whatever_is_in_either(repo):
    repo.write("link", "a file\n")
    repo.write("gone", "gone\n")
    repo.write("kept", "".join(f"{n}\n" for n in range(20)))
    repo.commit()
    (repo.root / "link").unlink()
    (repo.root / "link").symlink_to("kept")
    repo.git("rm", "-q", "gone")
    repo.git("mv", "README.md", "READ ME.md")
    repo.write(ODD, "diff --git a/x b/x\n\x01\n:100644 100644 a b M\n@@ -1 +9 @@\n")
    repo.write("empty", "")
    repo.write(
        "kept", repo.read("kept").replace("\n3\n", "\nthree\n").replace("\n6\n", "\nsix\r\n")
    )
    repo.commit("Second")
    between = diffs.between(repo.store().repository, "-p", "-M", "HEAD~", "HEAD")
    logged = diffs.by_commit(repo.store().repository, "-p", "-M", "-2", header="%s")
    assert logged["Second"] == between and len(logged["Work"]) == 3
    assert {c.path: (c.how, c.old, signed(c, "+"), signed(c, "-")) for c in between} == {
        "READ ME.md": (Changed.MOVED, "README.md", [], []),
        ODD: (Changed.ADDED, "", repo.read(ODD).split("\n")[:-1], []),
        "empty": (Changed.ADDED, "", [], []),
        "gone": (Changed.DELETED, "gone", [], ["gone"]),
        "kept": (Changed.EDITED, "kept", ["three", "six\r"], ["3", "6"]),
        "link": (Changed.EDITED, "link", ["kept"], ["a file"]),
    }


def signed(change, sign):
    return [line[1:] for line in change.lines() if line.startswith(sign)]
