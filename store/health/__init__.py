"""What has gone wrong or stale, with its evidence and its fix."""
