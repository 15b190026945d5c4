"""An entrant's end of a contest's server. It needs nothing that a plain install lacks."""
