"""From what entrants hand in, in whatever form, to one bot for each."""
