"""What stored matches come to: standings, evidence, checks, and results from elsewhere."""
