"""A suspicion that has to last before it counts, and fades once the data are good."""

from dataclasses import dataclass

PATIENCE = 0.2  # s of bad data: longer than an impact, a stumble or a push
FADE = 0.4  # how fast good data undo bad: a fault that shows in each stance must outlast a swing


@dataclass(slots=True)
class Doubt:
    """`about` is the input that is not to be used meanwhile, or empty for a mere warning."""

    about: str
    patience: float = PATIENCE
    message: str = ''  # while it counts
    level: float = 0.0

    def weigh(self, complaint: str, dt: float) -> None:
        """Take in `dt` seconds of data, with what is wrong in them, if anything."""
        if complaint:
            self.level = min(self.level + dt, self.patience)
            if self.level >= self.patience:
                self.message = complaint
        elif self.level:
            self.level = max(self.level - dt * FADE * self.patience / PATIENCE, 0.0)
            if not self.level:
                self.message = ''
