"""A run from its start or resume to its end, and the workers that play it."""
