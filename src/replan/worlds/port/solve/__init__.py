"""The floor, the search, and the proof of the optimum."""
