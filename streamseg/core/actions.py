"""A stream's bounded memory of the actions it has seen."""

import numpy as np
from msgspec import Struct

from streamseg.core.arrays import Floats
from streamseg.core.errors import InputError

MOST_ACTIONS = 32


class ActionState(Struct, frozen=True):
    number: int
    label: str
    mean: tuple[float, ...]


class MemoryState(Struct, frozen=True):
    next_number: int = 0
    actions: tuple[ActionState, ...] = ()


class ActionMemory:
    def __init__(self, state: MemoryState | None = None) -> None:
        state = state or MemoryState()
        self.revision = 0
        self._next_number = state.next_number
        self._actions = {action.number: action for action in state.actions}

    @property
    def labels(self) -> dict[int, str]:
        """Every remembered action's label, by number."""
        return {number: action.label for number, action in self._actions.items()}

    def label(self, action: int) -> str:
        return self._actions[action].label if action in self._actions else ""

    def set_label(self, action: int, label: str) -> None:
        if action not in self._actions:
            raise InputError(f"there is no action {action}")
        self._actions[action] = ActionState(action, label, self._actions[action].mean)
        self.revision += 1

    def state(self) -> MemoryState:
        return MemoryState(self._next_number, tuple(self._actions.values()))

    def name(self, mean: Floats, reach: float) -> int:
        for action in self._actions.values():
            if len(action.mean) == len(mean) and np.linalg.norm(mean - action.mean) <= reach:
                return action.number
        unlabelled = [number for number, label in self.labels.items() if not label]
        if len(unlabelled) >= MOST_ACTIONS:
            del self._actions[unlabelled[0]]
        number = self._next_number
        self._actions[number] = ActionState(number, "", tuple(mean.tolist()))
        self._next_number += 1
        self.revision += 1
        return number
