"""Foot Lock and Ground Snap."""
