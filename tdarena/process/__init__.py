"""Processes: their trees, their cores, their confinement, and leaving none behind."""
