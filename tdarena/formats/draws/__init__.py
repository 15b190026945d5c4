"""What the planners share: tables, seats, deal numbers and scores."""
