"""The takeforge command."""
