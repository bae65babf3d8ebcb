"""From a tool's result to keys in the scene."""
