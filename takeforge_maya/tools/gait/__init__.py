"""Walking any legged skeleton along a path.

The model and its equation numbers are from Girard and Maciejewski, "Computational Modeling for the Computer Animation
of Legged Figures", SIGGRAPH 1985. `generate` runs the stages in order.
"""
