"""An organisation's repository of conventions, to use as a source."""

from support.repo import Repo

CENTS, NO_PRINT, VAT, FAR = "cents001", "noprint1", "vat00001", "faraway1"


def put(repo, id, body, scope="", keys=""):
    return repo.write(f".memory/scopes/{scope}/{id}.md", f"---\nid: {id}\n{keys}---\n{body}\n")


def organisation(beside):
    org = Repo.init(beside.root.parent / "conventions")
    put(org, CENTS, "Money is integer cents.")
    put(org, NO_PRINT, "Log, never print.", keys="type: rule\nforbid: {content: 'print\\('}\n")
    put(org, VAT, "VAT is rounded per line.", "services/billing")
    put(org, FAR, "Charts pin their images.", "helm")
    org.commit()
    return org


def copied(repo, id, name="org"):
    (path,) = (repo.root / ".memory/sources" / name).rglob(f"*{id}.md")
    return path
