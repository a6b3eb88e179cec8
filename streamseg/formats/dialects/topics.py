"""Any MQTT topics that carry numbers: JSON objects or arrays, CSV text, or a topic an axis."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

from streamseg.formats.dialects.performers import Performers, numbered, split_performer
from streamseg.formats.fields import kind_of, words_of
from streamseg.formats.frames import Hints
from streamseg.formats.names import unescape_part
from streamseg.formats.payloads import Field, fields_of

_OUR_TOPIC = re.compile(r"streamseg/(?:frames|shard/[^/]+)/([^/]+)/?(.*)")
# Topic levels that name a part of a device, where others name the device.
_SENSOR_WORD = re.compile(
    r"acc|accel|acceleration|accelerometer|gyr|gyro|gyroscope|gravity|linear|euler|angles?|quat|quaternion"
    r"|orientation|rotation|position|raw|data|[xyzw]"
)
_DEVICE_FIELDS = ("stream", "performer", "device", "deviceId", "device_id", "id")


class Topics(Performers):
    name = "mqtt"

    def read_document(self, topic: str, document: Any, arrival: float) -> None:
        for record in document if self._is_batch(document) else [document]:
            fields = list(islice(fields_of(record), self.hints.limits.channels + 1))
            self._read(topic, fields, _device_of(record), arrival)

    def read_rows(self, topic: str, rows: Sequence[list[float]], arrival: float) -> None:
        for row in rows or [[]]:
            self._read(topic, [("", row if len(row) > 1 else row[0])] if row else [], None, arrival)

    def _is_batch(self, document: Any) -> bool:
        """A list of objects is several frames if they carry times, and else the parts of one."""
        first = document[0] if isinstance(document, list) and document else None
        return isinstance(first, dict) and any(kind_of(key, self.hints) == "clock" for key in first)

    def _read(self, topic: str, fields: list[Field], device: str | None, arrival: float) -> None:
        self.hints.limits.check("channels", sum(len(v) if isinstance(v, list) else 1 for _, v in fields))
        is_axis = len(fields) == 1 and fields[0][0] in ("", "value") and not isinstance(fields[0][1], list)
        stream, prefix = _place(topic, is_axis, device, self.hints)
        if not fields:
            self.output.ignore(topic)
        for path, value in fields:
            key = prefix if is_axis else ".".join(filter(None, (prefix, path)))
            names = _names(key, len(value)) if isinstance(value, list) else (key or "value",)
            if kind_of(names[0], self.hints) == "other" and kind_of(names[-1], self.hints) == "other":
                self.output.ignore(key)
            elif value is not None:
                self.assembler(stream).put(
                    key, names, value if isinstance(value, list) else (value,), arrival
                )
            elif stream in self.assemblers and key in self.assemblers[stream]:  # a null alone is no channel
                self.assemblers[stream].put(key, names, (math.nan,), arrival)


def _device_of(record: Any) -> str | None:
    found = (record.get(field) for field in _DEVICE_FIELDS) if isinstance(record, dict) else ()
    # An id that is a number is as likely to count messages.
    return next((name for name in found if isinstance(name, str) and name and not name.isdigit()), None)


def _names(key: str, count: int) -> tuple[str, ...]:
    last_word = (words_of(key) or [""])[-1]
    if count == 4 and last_word in ("q", "quat", "quaternion"):
        return tuple(f"{key}.{axis}" for axis in "xyzw")
    return numbered(key, count)


@lru_cache(maxsize=4096)
def _place(topic: str, is_axis: bool, device: str | None, hints: Hints) -> tuple[str | None, str]:
    """A topic's stream, and the start of its channels' names."""
    performer, rest = split_performer(hints.performer, topic)
    if performer:
        return performer, rest.strip("/")
    if ours := _OUR_TOPIC.fullmatch(topic):
        return unescape_part(ours[1]), ours[2]
    levels = topic.strip("/").split("/")
    split = max(len(levels) - is_axis, 0)
    while split > 1 and _names_a_sensor(levels[split - 1], hints):
        split -= 1
    if hints.stream and not device:
        return None, "/".join(levels[split:] or levels[-1:])
    return device or "/".join(levels[:split]) or None, "/".join(levels[split:])


def _names_a_sensor(level: str, hints: Hints) -> bool:
    words = words_of(level)
    is_sensor = bool(words) and all(map(_SENSOR_WORD.fullmatch, words))
    return (is_sensor or kind_of(level, hints) == "other") and not re.search(r"\d", level)
