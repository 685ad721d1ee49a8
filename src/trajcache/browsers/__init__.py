"""The browser backends."""
