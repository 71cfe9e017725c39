"""What `replan export` writes: training data, an Arena submission and a Space."""
