"""Everything that speaks to a coding agent: hooks, MCP, installing, transcripts."""
