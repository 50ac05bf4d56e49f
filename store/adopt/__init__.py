"""Imports entries from other tools' files, and exports them."""
