"""Which sensors the estimator draws on.

It moves up to a better source whenever one appears, but never quietly down: when the source in
use goes stale, what depends on it stops until it is back.
"""

from legged_dynamics.model import Robot
from legged_dynamics.parameters import Parameters
from legged_dynamics.sensing.samples import Sample
from legged_dynamics.status import Level, Status

TORQUES = {
    'wrenches': 'from motion and measured forces',
    'efforts': 'the efforts, so not independent of them',
    'model': 'modelled: no force or effort is measured',
}


class Sources:
    def __init__(self, robot: Robot, parameters: Parameters) -> None:
        self.distrust = ''  # a source of forces that a check has found wrong
        self._automatic = parameters.contact_source == 'auto'
        self._base = 'legs' if robot.floating else 'fixed'
        self._forces = 'model' if self._automatic else parameters.contact_source
        self._base_sound = self._forces_sound = True
        self._one_axis = False  # whether such sensors tell the contacts
        self._sample: Sample | None = None

    def base(self, sample: Sample) -> str | None:
        """Return the source of the base's state, or nothing if that is stale."""
        self._sample = sample
        offered = 'odometry' if sample.odometry else 'imu and legs' if sample.imu else 'legs'
        if self._base == 'legs' or offered == 'odometry':
            self._base = offered
        self._base_sound = self._base in (offered, 'fixed')
        return self._base if self._base_sound else None

    def forces(self, sample: Sample) -> tuple[str, bool]:
        """Return the source of forces, and whether it is the chosen one rather than a stand-in."""
        wrenches, efforts = sample.wrenches is not None, sample.efforts is not None
        if self._automatic:
            if wrenches:
                self._forces, self._one_axis = 'wrenches', False
            elif sample.loads is not None or self._forces == 'model':
                self._one_axis |= sample.loads is not None
                self._forces = 'efforts' if efforts or self._forces == 'efforts' else 'model'
        source = self._forces
        if source == 'wrenches' and (not wrenches or self.distrust == source):
            source = 'efforts'
        if source == 'efforts' and (not efforts or self.distrust == source):
            source = 'model'
        # Sensors on only some of the feet are a fault, and a model is no answer to it.
        broken = (
            sample.lacks_wrenches and self._automatic and (source == 'model' or self._one_axis)
        )
        self._forces_sound = source == self._forces and not broken
        return source, self._forces_sound

    def status(self) -> Status:
        sample = self._sample
        if sample is None:
            return Status('sources', Level.WARN, 'No joint sample yet, so nothing is published.')
        one_axis = sample.loads is not None and self._forces != 'wrenches'
        contacts = 'kinematics' if self._forces == 'model' else self._forces
        values = {
            'base': self._base,
            'forces': self._forces,
            'contacts': 'one-axis sensors' if one_axis else contacts,
            'torques': TORQUES[self._forces],
            'velocities': 'filtered from positions' if sample.velocities is None else 'measured',
        }
        if not self._base_sound:
            lost = self._base.split()[0]
            message = (
                f'Nothing is published: the {lost} input is stale. '
                f"To do without it, set '{lost}.topic' to ''."
            )
        elif not self._forces_sound:
            feet_lost = self._one_axis and sample.lacks_wrenches
            lost = 'efforts' if self._forces == 'efforts' and not feet_lost else 'wrenches'
            why = 'fail a check' if self.distrust == lost else 'are stale or missing'
            message = (
                f'No torques, forces or bodies are published: the {lost} {why}. '
                "To do without them, set 'contact_source'."
            )
        else:
            message = f'Base from {self._base}, forces from {self._forces}. Torques are '
            return Status('sources', Level.OK, f'{message}{values["torques"]}.', values)
        return Status('sources', Level.ERROR, message, values)
