"""Running a contest: a league's versions as they are handed in, and appeals."""
