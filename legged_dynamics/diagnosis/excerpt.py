"""A bounded part of a stream of any length, kept serialised so that it can be read again."""

from legged_dynamics.sensing.wire import SECOND, Record

CLIP = 2 * SECOND
MOST_CLIPS = 12
LONGEST_CLIP = 40_000  # messages, should the arrival times stand still


class Excerpt:
    """A short stream whole. Of a long one, evenly spread clips and the end."""

    def __init__(self, most_clips: int = MOST_CLIPS) -> None:
        self._most_clips = most_clips
        self._clips: list[list[Record]] = []
        self._clip: list[Record] = []
        self._start = self._count = 0
        self._stride = 1

    @property
    def whole(self) -> bool:
        return self._stride == 1

    @property
    def messages(self) -> list[Record]:
        return [record for clip in (*self._clips, self._clip) for record in clip]

    def receive(self, topic: str, data: bytes, arrival: int) -> None:
        if not 0 <= arrival - self._start + CLIP < 2 * CLIP or len(self._clip) >= LONGEST_CLIP:
            self._close()
            self._start = arrival
        self._clip.append((topic, data, arrival))

    def _close(self) -> None:
        clip, self._clip = self._clip, []
        if not clip:
            return
        if self._count % self._stride == 0:
            self._clips.append(clip)
        self._count += 1
        if len(self._clips) > self._most_clips:
            self._clips, self._stride = self._clips[::2], 2 * self._stride


def stamp_of(data: bytes) -> int:
    """Return the stamp in ns of any serialised message that starts with a header."""
    return int.from_bytes(data[4:8], 'little') * SECOND + int.from_bytes(data[8:12], 'little')
