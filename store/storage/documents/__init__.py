"""Reads a team's own tracked documents in place, as entries of the origin `files`."""
