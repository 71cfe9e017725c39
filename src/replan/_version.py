"""The version, in one place for both distributions."""

__version__ = "0.2.0"
