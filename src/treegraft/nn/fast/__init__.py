"""Faster forms of plain operations. Each gives way to the plain one where it cannot run."""
