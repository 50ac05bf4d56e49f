"""The git repository: its paths, its files and every call to git."""
