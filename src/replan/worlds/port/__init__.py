"""Berth planning at a container quay."""

from replan.worlds.port.world import PortWorld

WORLD = PortWorld()
