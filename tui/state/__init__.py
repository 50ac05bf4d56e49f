"""What the app knows, and the background work that keeps it current."""
