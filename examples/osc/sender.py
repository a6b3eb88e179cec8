"""The simplest sender: one OSC message of floats a frame. Usage: python sender.py [PORT [SECONDS]]"""

import math
import sys
import time

from pythonosc.udp_client import SimpleUDPClient

port = int(sys.argv[1]) if len(sys.argv) > 1 else 9000
seconds = int(sys.argv[2]) if len(sys.argv) > 2 else 30
client = SimpleUDPClient("127.0.0.1", port)

start = time.perf_counter()
for frame in range(50 * seconds):
    now = frame / 50
    swinging = now // 5 % 2 == 0  # the motion changes every five seconds
    values = [math.sin(6 * now), 0.0] if swinging else [2.0, math.sin(14 * now)]
    time.sleep(max(start + now - time.perf_counter(), 0))
    client.send_message("/pose", values)
