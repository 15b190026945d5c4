"""Books of starts: reading one, checking its starts against the game, and giving each deal one."""
