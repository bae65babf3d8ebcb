"""Maya's conventions without Maya: flags, scene frames, matrices and channels, as plain values and arrays.

Matrices here are Maya's: (..., 4, 4), for row vectors, so `a @ b` applies a first.
"""
