"""From session notes to a few proposals worth approving."""
