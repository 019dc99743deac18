"""The confinement's policy. `harness.run.inside.jail` applies it."""
