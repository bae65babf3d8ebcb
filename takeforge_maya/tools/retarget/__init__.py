"""Retargeting: pair the joints, align the reference poses, carry the motion over, and plant the feet."""
