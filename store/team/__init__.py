"""Shares entries through branches, and takes them from teammates and other repositories."""
