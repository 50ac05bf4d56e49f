"""Search: the index, ranking, and cutting a slice to a budget."""
