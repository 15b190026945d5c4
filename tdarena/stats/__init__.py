"""Ratings and the SPRT: numbers in, numbers out."""
