"""What applies to a path, and how an agent is told it."""
