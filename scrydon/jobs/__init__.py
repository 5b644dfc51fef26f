"""Background work: the queue, the workers that run it, and the housekeeping schedule."""
