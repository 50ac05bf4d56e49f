import pytest

WRITES = {
    "Set-Content -Path .\\gen\\a.py -Value x; Add-Content f 'x'; sc -Va x g": "f g gen/a.py",
    "'x' | Out-File -Encoding utf8 gen\\c; ls | tee -FilePath f; clc g": "f g gen/c",
    "echo x >f; 'x' >> g; ls 2>$null; ls 2>&1; ls *> h; echo '>' i": "f g h",
    "New-Item -ItemType File gen -Name c; ni n -Type Directory; cp f n": "gen/c n/f",
    "Remove-Item f, gen\\*.txt -Force -ErrorAction Stop; del -LiteralPath:g": "f g gen/b.txt",
    "rm gen; rm web -Recurse; rm f -WhatIf; rm Env:\\A": "web",
    "Move-Item docs\\a.md gen; copy -Dest g -Path f": "docs/a.md g gen/a.md",
    "Rename-Item gen\\a.py -NewName c.py": "gen/a.py gen/c.py",
    "cd gen; rm f; Push-Location ..\\docs; rm g; popd; rm h": "docs/g gen/f gen/h",
    '$d = "gen"; $e="x"; rm "$D\\f", $d\\g, (Join-Path $PWD $e), $no\\h': "gen/f gen/g x",
    "foreach ($f in 'a', 'b') { rm $f }; if (Test-Path c) { rm c }": "a b c",
    "(Get-Content f) -replace 'a', 'b' | Set-Content f": "f",
    "gci | % { rm $_.FullName }; function F { rm f }; # rm g\n<# rm h #>": "",
    "git checkout -- gen\\a.py; iwr u -OutFile f": "f gen/a.py",
    "Get-ChildItem gen | Remove-Item; gci docs -Filter *.py | rm": "gen/a.py gen/b.txt",
    "gci gen | ? Length | rm; gci gen -Exclude a.py | rm; gci docs -Name | rm": "",
    "[IO.File]::WriteAllText('f', 'x'); [IO.File]::ReadAllText('g')": "f",
    'cd gen; [System.IO.File]::Delete("$PWD\\f"); [IO.File]::Delete("g")': "gen/f",
    "rm f; echo 'open": "",
}


def test_what_is_written(powershell):
    assert {text: powershell.written(text) for text in WRITES} == WRITES


def test_each_file_gets_only_its_own_text(powershell):
    text = "@'\nit's $a\n'@ | Set-Content f; $v = 'b'; ac g \"$v`n\"; echo c > h; ls > i"
    assert powershell.added(text) == {"f": "it's $a", "g": "b\n", "h": "c", "i": ""}


@pytest.mark.parametrize(
    ("text", "runs"),
    [
        ("& 'C:\\Python\\pip.exe' install x", True),
        ("ls && py -m pip install x", True),
        ("$a = pip install x", True),
        ("pip.cmd install x", True),
        ('cmd /c "cd web && pip install x"', True),
        ('cmd /c "echo pip install x"', False),
        ("iex 'pip install x'", True),
        ('echo "$(pip install x)"', True),
        ("git commit -m 'pip install x'; Write-Host pip install x", False),
        ("git commit -m @'\npip install x\n'@", False),
    ],
)
def test_commands_are_told_from_mentions(powershell, text, runs):
    assert any("pip install" in line for line in powershell.lines(text)) == runs


@pytest.mark.parametrize(
    ("text", "added"),
    [
        ("(Get-Content f -Raw).Replace('a.b', 'x') | Set-Content f", "x\nA-b\n"),
        ("(gc f).Replace('a','c').Replace('b','') | sc f", "c.\nA-"),
        ("$c = gc f -Raw; $c = $c.Replace('a.b','x'); Set-Content f $c", "x\nA-b\n"),
        ("$c = gc f -Raw; Set-Content f -Value $c.Replace('a.b','x')", "x\nA-b\n"),
        ("(Get-Content f) -replace '(a).b','$1!' -creplace 'A' | Set-Content f", "a!\n!"),
        ("(gc f).Split('word') | sc f", ""),
        ("[regex]::Replace((gc f -Raw), 'word', '') | sc f", ""),
        ("(gc f)[0] | sc f; (gc f).Length | sc f; gc f -Tail 1 | sc f", ""),
        ("(gc f) -notmatch 'word' | sc f; gc f | % { $_.Replace('word', '') } | sc f", ""),
        ("'word'.Replace($x, '') | sc f", ""),
    ],
)
def test_a_replacement_adds_its_result_and_not_its_arguments(small, powershell, text, added):
    (small.root / "f").write_bytes(b"a.b\nA-b\n")
    assert powershell.added(text) == {"f": added}
