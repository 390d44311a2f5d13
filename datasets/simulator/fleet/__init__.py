"""A cluster's months of jobs, with a few bad hosts among the good: `history`, then `writer`."""
