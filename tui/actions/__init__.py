"""What the keys do: each asks for what it needs, then calls `Memory`."""
