"""Serving a world over OpenEnv, and playing against such a server. See docs/serving.md."""
