"""The commands, in files named after them."""
