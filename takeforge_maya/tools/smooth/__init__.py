"""Smooth: taking out jitter and spikes."""
