"""The built-in bots of Tiger."""
