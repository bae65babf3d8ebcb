"""Running tools over many files: a `Recipe` and its inputs are planned into `Job`s, each of which gives summaries."""
