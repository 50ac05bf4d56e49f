"""Functions that turn data into Rich text. They hold no state."""
