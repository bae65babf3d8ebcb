"""Changing a take: foot targets, leg IK and the body's motion."""
