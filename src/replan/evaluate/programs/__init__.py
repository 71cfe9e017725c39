"""A program as the player."""
