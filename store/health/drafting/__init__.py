"""Drafts an enforced rule for each prohibition that a machine can check."""
