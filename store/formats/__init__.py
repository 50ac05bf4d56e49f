"""Reads and writes other tools' file formats, with one small module for each."""
