"""What bots are sent and what they reply, with no I/O."""
