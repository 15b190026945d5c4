"""A run's folder: its store and its logs."""
