"""What this clone remembers about sections: the text that a person accepted, and former ids."""

import json

from memtui.store.debug import tolerating
from memtui.store.repo import layout
from memtui.store.repo.repository import Repository


class SectionRecord:
    def __init__(self, data: bytes | None) -> None:
        self.accepted: dict[str, list[str]] = {}
        """By file, the digests of the sections that a person wrote or accepted in memtui."""
        self.moved: dict[str, str] = {}
        """The id that each renamed or moved section has now."""
        with tolerating(ValueError, TypeError, LookupError):  # Then nothing counts as accepted.
            if data:
                record = json.loads(data)
                self.accepted, self.moved = dict(record["accepted"]), dict(record["moved"])

    @classmethod
    def read(cls, repository: Repository) -> "SectionRecord":
        try:
            with open(repository.locate(layout.SECTIONS), "rb") as file:
                return cls(file.read())
        except FileNotFoundError:
            return cls(None)

    def note_move(self, old: str, new: str) -> None:
        self.moved = {id: new if now == old else now for id, now in self.moved.items()}
        self.moved[old] = new

    def __bytes__(self) -> bytes:
        return json.dumps({"accepted": self.accepted, "moved": self.moved}).encode()
