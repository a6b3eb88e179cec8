"""The service inside a Python program."""

import asyncio

import pytest
from pythonosc.udp_client import SimpleUDPClient

from streamseg import Service


@pytest.mark.parametrize("turns", range(6))
async def test_a_frame_sent_before_the_stop_is_kept_at_any_turn_of_the_loop(turns):
    async with Service("osc://127.0.0.1:0") as service:
        client = SimpleUDPClient("127.0.0.1", int(service.addresses[0].rsplit(":", 1)[1]))
        for frame in range(10):
            await asyncio.sleep(0.02)
            client.send_message("/pose", [float(frame % 3), 1.0])
        for _ in range(turns):
            await asyncio.sleep(0)
    assert [event async for event in service][-1].frame == 9
