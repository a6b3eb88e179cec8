"""Tells a second performer from the first one restarted.

Both appear as a new token: a port or a session number. So a newcomer's messages wait until the senders
that it might replace have either spoken again or stayed silent.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from streamseg.core.errors import InputError
from streamseg.formats.dialects.performers import FORGOTTEN_AFTER
from streamseg.formats.frames import Frame, Hints, Signal
from streamseg.service.stage import Stage
from streamseg.service.stream import Stream

_SHORTEST_PATIENCE, _LONGEST_PATIENCE = 0.25, 3.0
_MOST_HELD = 8192
_MOST_NAMES = 512


class Sender:
    """Receives what a dialect makes of one sender's messages."""

    def __init__(
        self, stage: Stage, hints: Hints, host: str, make_dialect: Callable[["Sender", Hints], Any]
    ) -> None:
        self._stage, self._hints, self.host = stage, hints, host
        self.streams: dict[str | None, Stream] = {}
        self.ignored: set[str] = set()
        self.addresses: set[str] = set()
        self.token: object = None
        self.former_token: object = None
        self.last_heard = self.longest_gap = 0.0
        self.messages = 0
        self.dialect = make_dialect(self, hints)

    def frame(self, frame: Frame) -> None:
        stream = self.streams.get(frame.stream)
        if stream is None or stream.owner is not self or stream.signal == "ended":
            wanted = frame.stream or self._hints.stream or self.host
            stream = self._stage.claim(wanted, frame, self, self._hints, self.dialect.name)
            self.streams[frame.stream] = stream
        try:
            stream.timeline.add(frame)
        except Exception as error:
            self._stage.fail(stream, error)

    def signal(self, stream: str | None, signal: Signal) -> None:
        if (found := self.streams.get(stream)) and found.owner is self:
            if signal == "lost":
                found.lose()
            else:
                self._stage.end(found)

    def ignore(self, name: str) -> None:
        if len(self.ignored) < _MOST_NAMES:
            self.ignored.add(name[:200])

    def note_address(self, address: str) -> None:
        if len(self.addresses) < _MOST_NAMES:
            self.addresses.add(address[:200])

    def hear(self, arrival: float) -> None:
        gap = arrival - self.last_heard if self.messages else 0.0
        self.longest_gap = gap if gap > self.longest_gap else self.longest_gap * (1 - 0.2 * min(gap, 1))
        self.last_heard = arrival
        self.messages += 1

    def has_gone(self, now: float) -> bool:
        return now - self.last_heard > min(max(_SHORTEST_PATIENCE, 1.5 * self.longest_gap), _LONGEST_PATIENCE)


Read = Callable[[Sender], None]


@dataclass
class _Newcomer:
    make: Callable[[], Sender]
    held: list[tuple[float, Read]] = field(default_factory=list)


class Senders:
    """Senders in one group, such as a host, may replace one another."""

    def __init__(self, stage: Stage) -> None:
        self._stage, self._guard = stage, stage.problems.guard
        self.known: dict[tuple[object, object], Sender] = {}
        self._groups: dict[object, list[Sender]] = {}
        self._newcomers: dict[tuple[object, object], _Newcomer] = {}
        self._held = 0
        self._swept = 0.0

    def hold(
        self, group: object, token: object, arrival: float, read: Read, make: Callable[[], Sender]
    ) -> None:
        """For a message whose group and token are not in `known`."""
        if self._held >= _MOST_HELD:
            raise InputError("too many new senders at once")
        is_new = (group, token) not in self._newcomers
        self._newcomers.setdefault((group, token), _Newcomer(make)).held.append((arrival, read))
        self._held += 1
        if is_new and group not in self._groups:
            self._admit(group, token, arrival)

    def tick(self, now: float) -> None:
        undecided = set()
        for group, token in list(self._newcomers):
            if group not in undecided and not self._admit(group, token, now):
                undecided.add(group)
        for sender in list(self.known.values()):
            self._guard(sender.host, sender.dialect.tick, now)
        if now - self._swept > 1:
            self._swept = now
            self._sweep(now)

    def _admit(self, group: object, token: object, now: float) -> bool:
        newcomer, others = self._newcomers[group, token], self._groups.get(group, [])
        is_back = any(other.former_token == token for other in others)  # so it was never replaced
        silent = [other for other in others if other.last_heard <= newcomer.held[0][0] and not is_back]
        if not all(other.has_gone(now) for other in silent):
            return False
        del self._newcomers[group, token]
        self._held -= len(newcomer.held)
        if silent:
            sender = max(silent, key=lambda other: other.last_heard)
            del self.known[group, sender.token]
        elif len(self.known) < self._stage.limits.streams:
            sender = newcomer.make()
            self._groups.setdefault(group, []).append(sender)
        else:
            self._guard("a new sender", self._stage.limits.check, "streams", len(self.known) + 1)
            return True
        sender.former_token, sender.token = sender.token, token
        self.known[group, token] = sender
        for arrival, read in newcomer.held:
            sender.hear(arrival)
            self._guard(sender.host, read, sender)
        return True

    def _sweep(self, now: float) -> None:
        crowded = len(self.known) >= self._stage.limits.streams
        for (group, token), sender in list(self.known.items()):
            sender.streams = {
                name: stream for name, stream in sender.streams.items() if stream.signal != "ended"
            }
            is_live = any(stream.signal == "live" for stream in sender.streams.values())
            if not is_live and now - sender.last_heard > (1.0 if crowded else FORGOTTEN_AFTER):
                del self.known[group, token]
                self._groups[group].remove(sender)
                if not self._groups[group]:
                    del self._groups[group]
