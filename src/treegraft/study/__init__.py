"""From a config file to keyed jobs. Imports no torch, so that planning is quick."""
