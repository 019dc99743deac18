"""This folder states the confinement's policy.

On Linux `harness.run.inside.jail` applies it, and on macOS `sandbox-exec` does.
"""
