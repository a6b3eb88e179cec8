"""Frames in, events out. No socket, file, clock or asyncio."""
