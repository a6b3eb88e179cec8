"""The stage monitor: a web page and its server."""
