"""What the user asked for, from a tournament file or from options, checked."""
