"""Playing tasks with a model, keeping the run, and comparing runs."""
