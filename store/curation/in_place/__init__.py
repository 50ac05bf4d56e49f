"""Curates the sections of a team's own documents, by editing those files as a person would."""
