"""Prints the cuts from `streamseg serve --out mqtt://127.0.0.1:1883`. Usage: python receiver.py [PORT]"""

import json
import sys

import paho.mqtt.client as mqtt


def on_boundary(client: mqtt.Client, data: object, message: mqtt.MQTTMessage) -> None:
    event = json.loads(message.payload)
    if event.get("age", 0) < 1:  # an older one waited out a broker fault, and is too late to be a cue
        print(f"{event['stream']}: cut at {event['time']:.2f} s", flush=True)


client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
client.on_connect = lambda *_: client.subscribe("streamseg/events/+/boundary", qos=1)
client.on_subscribe = lambda *_: print("listening", file=sys.stderr, flush=True)
client.on_message = on_boundary
client.connect("127.0.0.1", int(sys.argv[1]) if len(sys.argv) > 1 else 1883)
client.loop_forever()
