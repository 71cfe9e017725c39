"""The suite: a fixed test over every world, which `replan eval all` plays."""
