"""Each host's transcripts, read into the same few kinds of moment."""
