"""The built-in bots of Pai Sho."""
