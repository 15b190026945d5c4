"""A league's calls: taking changed bots in as versions, and playing until it is time to stop."""
