"""From `key=value` to the Jobs of a sweep, by Hydra."""
