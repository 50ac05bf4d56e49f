"""Installs memtui in hosts' settings, and checks that it works."""
