"""The only package that imports Maya. It samples arrays and writes keys; the maths is in `maya_data`."""
