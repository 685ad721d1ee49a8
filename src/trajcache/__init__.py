"""Learn a browser step once with an agent, then replay it with no model."""
