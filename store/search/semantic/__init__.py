"""The optional embedding model: finding it, loading it and running it."""
