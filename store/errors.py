"""The one exception that is meant for a person to read."""


class Refusal(Exception):
    """Something memtui will not or cannot do. The message names the cause."""


def explain(error: Refusal | OSError) -> str:
    """One line for a person, without an errno or a traceback."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return str(error)
