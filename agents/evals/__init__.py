"""Tests the memory: what reaches an agent in each case, and how an agent then does."""
