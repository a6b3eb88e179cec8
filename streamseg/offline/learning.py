"""Teaches action memories from labelled takes."""

from collections.abc import Iterator, Sequence

import numpy as np

from streamseg.core.poses import PoseReader
from streamseg.core.settings import Settings
from streamseg.core.sketch import Sketch, sketch
from streamseg.core.window import Window
from streamseg.formats.action_file import ActionLibrary
from streamseg.formats.take import Take
from streamseg.offline.labels import Label

SHORTEST_EXAMPLE = 0.5
"""Seconds."""
_BLOCK_FRAMES = 1000


def learn_take(
    library: ActionLibrary, take: Take, labels: Sequence[Label], settings: Settings
) -> list[Label]:
    """Teach new streams, and those that the library already knows. Returns the labels that were of use."""
    used = []
    for label, example in _examples(take, labels, settings):
        for memory in library.memories:
            memory.teach(label.name, example)
        used.append(label)
    return used


def _examples(take: Take, labels: Sequence[Label], settings: Settings) -> Iterator[tuple[Label, Sketch]]:
    for label in labels:
        window, reader = Window(take.layout, settings), PoseReader(take.layout)
        first, last = np.searchsorted(take.times, [label.start, label.end]).tolist()
        for start in range(first, last, _BLOCK_FRAMES):
            block = slice(start, min(start + _BLOCK_FRAMES, last))
            window.feed(take.times[block], reader.read(take.values[block]))
        if len(values := window.between(label.start).values):
            example = sketch(window.names, values)
            if example.seconds >= SHORTEST_EXAMPLE:
                yield label, example
