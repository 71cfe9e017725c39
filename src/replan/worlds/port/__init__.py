"""Berth planning at a container quay."""
