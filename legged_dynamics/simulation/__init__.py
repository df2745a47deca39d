"""A robot in MuJoCo, its noisy sensors, and the controller that walks it."""
