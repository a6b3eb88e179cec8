"""What a page that opens late needs to know of each stream."""

from bisect import bisect_left
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from streamseg.core import events
from streamseg.core.arrays import Floats
from streamseg.core.events import Event
from streamseg.core.layout import Layout

_MOST_OPEN_KEYS = 512
_MOST_ENDED = 12


@dataclass
class History:
    run: int
    has_ended: bool = False
    time: float = 0.0
    cut_delay: float | None = None
    segments: deque[tuple[events.Segment, list[Floats]]] = field(default_factory=lambda: deque(maxlen=80))
    key_times: deque[float] = field(default_factory=lambda: deque(maxlen=1000))
    layout: Layout | None = None
    counts: deque[tuple[int, int]] = field(default_factory=lambda: deque([(0, 0)], maxlen=5))
    """Frames received and missing, each second."""
    _keys: list[tuple[int, Floats]] = field(default_factory=list)

    @property
    def loss(self) -> float:
        received, missing = (new - old for new, old in zip(self.counts[-1], self.counts[0], strict=True))
        return missing / max(received + missing, 1)

    def follow(self, event: Event) -> None:
        self.time = event.decided_time
        match event:
            case events.Keyframe():
                self.key_times.append(round(event.time, 2))
                self._keys.append((event.frame, np.array(event.values, np.float32)))
                if len(self._keys) > _MOST_OPEN_KEYS:
                    del self._keys[1 : _MOST_OPEN_KEYS // 2 : 2]
            case events.Boundary():
                self.cut_delay = event.decided_time - event.time
            case events.Segment():
                end = bisect_left(self._keys, event.end_frame + 1, key=lambda key: key[0])
                keys, self._keys = self._keys[:end], self._keys[end:]
                nearest = [
                    min(keys, key=lambda key: abs(key[0] - frame)) for frame in event.key_frames if keys
                ]
                self.segments.append((event, [values for _, values in nearest]))
            case events.Status(state="changed"):  # the old poses no longer fit the layout
                for _, poses in self.segments:
                    poses.clear()
            case events.Status(state="ended"):
                self.has_ended = True


class Histories(dict[str, History]):
    def follow(self, event: Event) -> None:
        if event.stream not in self or self[event.stream].run != event.run:
            self[event.stream] = History(event.run)
        self[event.stream].follow(event)
        if self[event.stream].has_ended:
            for name in [name for name, history in self.items() if history.has_ended][:-_MOST_ENDED]:
                del self[name]
