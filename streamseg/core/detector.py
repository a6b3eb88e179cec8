"""Finds where one action gives way to the next."""

import numpy as np

from streamseg.core.actions import ActionMemory
from streamseg.core.arrays import Floats
from streamseg.core.findings import Analysis, Cut
from streamseg.core.layout import Layout
from streamseg.core.poses import Poses
from streamseg.core.settings import Settings

BLOCK_SECONDS = 0.1


class Detector:
    def __init__(self, layout: Layout, settings: Settings, memory: ActionMemory) -> None:
        self._settings, self._memory = settings, memory
        self._bones = [index for index, joint in enumerate(layout.joints) if joint.parent >= 0]
        if not self._bones:
            self._bones = list(range(len(layout.joints)))
        self._times: list[float] = []
        self._rows: list[Floats] = []
        self._evidence = 0.0
        self.action: int | None = None

    def configure(self, settings: Settings) -> None:
        self._settings = settings

    def feed(self, times: Floats, poses: Poses) -> Cut | None:
        turns = poses.rotations[-1, self._bones]
        row = np.concatenate([(turns[:, :3] * turns[:, 3:]).ravel(), poses.plain[-1]]).astype(np.float64)
        self._times, self._rows = [*self._times[-79:], float(times[-1])], [*self._rows[-79:], row]
        if self.action is None and self._times[-1] - self._times[0] >= 1.5:
            self.action = self._name()
        if len(self._rows) < 35 or self._times[-1] - self._times[-15] > 10:
            return None
        rows = np.array(self._rows)
        before, after = rows[:-15], rows[-15:]
        spread = before.var(0).sum() + after.var(0).sum() + 0.01
        last, self._evidence = (
            self._evidence,
            float(((before.mean(0) - after.mean(0)) ** 2).sum() / spread / 0.4),
        )
        if not 1 < self._evidence < last:
            return None
        cut = Cut(self._times[-15], 1 - 1 / last, self._name() if self.action is None else self.action)
        self._times, self._rows, self._evidence = self._times[-15:], self._rows[-15:], 0.0
        self.action = self._name()
        return cut

    def close(self) -> int:
        action = self._name() if self.action is None else self.action
        self._times, self._rows, self._evidence, self.action = [], [], 0.0, None
        return action

    def view(self) -> Analysis | None:
        if len(self._rows) < 3:
            return None
        rows = np.array(self._rows)
        left, sizes, _ = np.linalg.svd(np.pad(rows - rows.mean(0), ((0, 0), (0, 2))), full_matrices=False)
        points = (left * sizes)[:, :3]
        clusters = (points[:, 0] > 0).astype(np.int64)
        return Analysis(np.array(self._times), points, clusters, (), self._evidence, self._times[-15:][0])

    def _name(self) -> int:
        rows = np.array(self._rows or [[0.0]])
        return self._memory.name(rows.mean(0), 0.6 * float(np.sqrt(rows.var(0).sum() + 0.01)))


def warm_up() -> None:
    """Compile every kernel that a live stream will need."""
