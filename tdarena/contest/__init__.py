"""Running a contest: a league's hand-ins and seasons, and appeals."""
