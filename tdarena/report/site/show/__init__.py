"""show.html: a contest revealed step by step, for a room with a projector."""
