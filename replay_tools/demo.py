"""Sets what the service finds beside what the generated performer really did."""

from bisect import bisect_right
from collections.abc import Callable

from replay_tools.performer import DEMO_SCRIPT, change_times
from streamseg.core.events import Action, Boundary, Event

_NEAR = 1.0


class Commentary:
    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._changes = change_times(DEMO_SCRIPT)
        self._length = sum(seconds for _, seconds in DEMO_SCRIPT)
        self._found: set[float] = set()
        self._false = 0

    def follow(self, event: Event) -> None:
        if isinstance(event, Boundary):
            near = {change for change in self._changes if abs(change - event.time % self._length) <= _NEAR}
            self._found |= near
            self._false += not near
            self._say(
                f"{event.decided_time:6.1f} s  cut at {event.time:.1f} s, confidence {event.confidence:.2f}"
            )
        elif isinstance(event, Action):
            doing = DEMO_SCRIPT[bisect_right(self._changes, event.decided_time % self._length)][0]
            self._say(f"{event.decided_time:6.1f} s    action {event.action}  (the script says: {doing})")

    def sum_up(self) -> bool:
        """Whether most of the changes were found."""
        self._say(
            f"\nFound {len(self._found)} of {len(self._changes)} changes, with {self._false} false cuts."
        )
        return 2 * len(self._found) > len(self._changes)
