"""Serving parsers over HTTP."""
