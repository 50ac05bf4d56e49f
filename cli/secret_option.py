"""`--keep-secret`, for the commands that store what a person typed."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from memtui.store.errors import HoldsSecret, Refusal


def keep(command: Callable[..., None]) -> Callable[..., None]:
    """Add the option to a command, and name it when a secret is refused."""

    @click.option("--keep-secret", is_flag=True, help="Store it even if it holds a secret.")
    @wraps(command)
    def run(**options: Any) -> None:
        try:
            command(**options)
        except HoldsSecret as refusal:
            raise Refusal(f"{refusal}. Take it out, or add --keep-secret") from None

    return run
