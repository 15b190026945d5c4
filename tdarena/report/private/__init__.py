"""A folder for each entrant, which holds nothing that is another's or the organiser's."""
