"""What is kept on disk, and the one path by which it is written."""
