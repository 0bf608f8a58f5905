"""Error rates, costs and their intervals."""
