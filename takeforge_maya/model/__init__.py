"""The data that every other layer speaks: skeletons, takes, rigs, contacts and reports."""
