"""Work on whole files: scoring, plots and clips."""
