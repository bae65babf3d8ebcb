"""Retime: other speeds, frame rates and stride lengths."""
