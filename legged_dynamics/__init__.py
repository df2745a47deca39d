"""Dynamics, state estimation and CoP planning for any legged robot."""
