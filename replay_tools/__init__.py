"""Replay of recorded and generated takes."""
