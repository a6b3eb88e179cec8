"""Sizes past which input is refused."""

from typing import Annotated

from msgspec import Meta, Struct

from streamseg.core.errors import InputError

Positive = Annotated[int, Meta(gt=0)]


class Limits(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    streams: Positive = 256
    channels: Positive = 4096
    rate: Positive = 2000
    payload_bytes: Positive = 1 << 20
    bundle_depth: Positive = 8
    joints: Positive = 1024
    joint_depth: Positive = 256
    file_bytes: Positive = 2 << 30

    def check(self, name: str, amount: float) -> None:
        limit = getattr(self, name)
        if amount > limit:
            raise InputError(f"{amount:.10g} is over the limit of {limit} (limits.{name})")


DEFAULT_LIMITS = Limits()
