"""The panel's Qt widgets. They know Maya only as the `Scene` that they are given."""
