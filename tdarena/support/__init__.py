"""What any program needs: errors, text, TOML and files."""
