"""The released name of `replan.core.drawer`, which third worlds import."""

from replan.core.drawer import Drawer, DroppedError, Source, seeded

__all__ = ["Drawer", "DroppedError", "Source", "seeded"]
