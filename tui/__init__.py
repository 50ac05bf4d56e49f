"""The Textual app."""

import os

# Textual paints on a timer, which at its default of 60 a second is most of a cursor move's delay.
# The timer only runs while there is something to paint.
os.environ.setdefault("TEXTUAL_FPS", "500")
