"""What an entry is, and how its file is read and written."""
