"""The asyncio service: sources, streams and sinks."""
