"""Timings and quality measures. None of it runs with the tests."""
