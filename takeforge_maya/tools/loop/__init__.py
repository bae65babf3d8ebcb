"""Loop: finding the best cycle of a take, and closing its seam."""
