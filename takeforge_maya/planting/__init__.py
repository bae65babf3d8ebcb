"""The pipeline that holds contacts still on the ground."""
