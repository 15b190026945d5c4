"""`review`: which of a bot's moves cost it most, in the eyes of a critic."""
