"""Views of a Report."""
