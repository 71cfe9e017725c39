"""Talking to a model behind an API, and telling its failures from its provider's."""
