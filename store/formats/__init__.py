"""One small module for each outside format."""
