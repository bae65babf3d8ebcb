"""Rotations, kinematics and filters on whole takes, over the compiled core."""
