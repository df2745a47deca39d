"""The checks that are cheap enough to run on every robot, all the time."""
