"""Fits the model and the sensors to a recording, and gives the parameters that correct them."""

from legged_dynamics.diagnosis.calibration.calibrator import Calibration, calibrate
from legged_dynamics.diagnosis.calibration.corrections import Correction
from legged_dynamics.diagnosis.calibration.wording import calibration_text

__all__ = ['Calibration', 'Correction', 'calibrate', 'calibration_text']
