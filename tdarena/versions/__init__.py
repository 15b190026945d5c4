"""What a bot is made of: its spec, its files and its commits, known by their content."""
