"""Unitree's LowState, as the standard messages that its robots do not publish."""

from legged_dynamics.sensing.unitree.bridge import Bridge
from legged_dynamics.sensing.unitree.layouts import (
    GO,
    HG,
    LAYOUTS,
    low_state_topic,
    require_messages,
)

__all__ = ['GO', 'HG', 'LAYOUTS', 'Bridge', 'low_state_topic', 'require_messages']
