"""What a hook's payload says about whether the host will load its files and hear a reply."""

from typing import Any


class Occasion:
    def __init__(self, event: str, payload: dict[str, Any], began: float) -> None:
        self.began = began
        """When the host started the hook."""
        self.resumes = payload.get("source") in ("resume", "fork")
        result = payload.get("tool_response")
        # Gemini has no event for a failure, and drops the context of a tool that had one.
        self.is_heard = not (isinstance(result, dict) and result.get("error"))
        self.has_failed = event.endswith("Failure") or not self.is_heard
