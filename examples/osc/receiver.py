"""Prints the cuts from `streamseg serve --out osc://127.0.0.1:9001`. Usage: python receiver.py [PORT]"""

import sys

from pythonosc.dispatcher import Dispatcher
from pythonosc.osc_server import BlockingOSCUDPServer


def on_boundary(address: str, seq: int, frame: int, time_ms: int, *later: object) -> None:
    print(f"{address.split('/')[2]}: cut at {time_ms / 1000:.2f} s", flush=True)


dispatcher = Dispatcher()
dispatcher.map("/streamseg/*/boundary", on_boundary)
server = BlockingOSCUDPServer(("127.0.0.1", int(sys.argv[1]) if len(sys.argv) > 1 else 9001), dispatcher)
print("listening", file=sys.stderr, flush=True)
server.serve_forever()
