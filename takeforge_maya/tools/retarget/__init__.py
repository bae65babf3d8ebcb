"""Retargeting: pair the joints, align the stances, carry the motion over, and plant the feet."""
