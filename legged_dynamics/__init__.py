"""Dynamics, state estimation and CoP planning for any legged robot."""

__version__ = '0.1.0'
