"""Running tools over many files."""
