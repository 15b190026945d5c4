"""One match and its record, with no I/O."""
