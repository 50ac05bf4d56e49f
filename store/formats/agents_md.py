"""Reads AGENTS.md, CLAUDE.md and GEMINI.md, as `documents` reads any file of instructions."""

from memtui.store.formats.documents import read as read
