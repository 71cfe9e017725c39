"""Dispatching trains on a line with single track."""

from replan.worlds.rail.world import RailWorld

WORLD = RailWorld()
