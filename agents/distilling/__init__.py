"""Turns session notes into a few proposals worth approving."""
