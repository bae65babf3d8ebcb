"""Clean: one button that measures a take, and applies only the repairs that it needs."""
