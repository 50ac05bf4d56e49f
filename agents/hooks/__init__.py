"""Answers a host's hook: delivers entries and enforces rules."""
