"""The simplest sender: one JSON array a frame. Usage: python sender.py [PORT [SECONDS]]"""

import json
import math
import sys
import time

import paho.mqtt.client as mqtt

client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
client.connect("127.0.0.1", int(sys.argv[1]) if len(sys.argv) > 1 else 1883)
client.loop_start()

start = time.perf_counter()
for frame in range(50 * (int(sys.argv[2]) if len(sys.argv) > 2 else 30)):
    now = frame / 50
    shaking = now // 5 % 2 == 1  # the motion changes every five seconds
    payload = json.dumps([2.0, math.sin(14 * now)] if shaking else [math.sin(6 * now), 0.0])
    time.sleep(max(start + now - time.perf_counter(), 0))
    client.publish("streamseg/frames/board", payload).wait_for_publish()
client.disconnect()
