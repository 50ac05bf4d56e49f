"""Finding the right entry, or none."""
