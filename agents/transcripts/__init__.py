"""Reads each host's transcripts into the same few kinds of moment."""
