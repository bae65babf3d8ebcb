"""Changing poses: the pose buffer, limb IK, and carrying the whole character about."""
