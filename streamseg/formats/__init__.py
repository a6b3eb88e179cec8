"""Bytes to and from frames and events, with no sockets."""
