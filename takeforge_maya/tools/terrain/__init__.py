"""Putting a take on the ground of a set."""
