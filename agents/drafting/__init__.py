"""Tries drafted rules on captured sessions too, and has the person's own agent draft more."""
