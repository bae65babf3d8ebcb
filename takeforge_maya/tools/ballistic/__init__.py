"""Ballistic: giving jumps and runs their weight."""
