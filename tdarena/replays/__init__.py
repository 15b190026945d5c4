"""Stored matches played again: to verify them, to explain a fault, or to save a position."""
