"""Wiring checks, calibration, and how far each model holds."""
