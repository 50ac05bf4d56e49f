"""Screens that open over the tabs and hand back one answer."""
