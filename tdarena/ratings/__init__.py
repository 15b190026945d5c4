"""What matches come to: evidence, standings and grades, of runs or of results from elsewhere."""
