"""Bags in; CSV and report out."""

from legged_dynamics.errors import require

require('rosbags', 'bags')
require('orjson', 'bags')
