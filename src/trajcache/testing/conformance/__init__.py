"""Tests that a host runs on its own model, agent, browser, detector, store, exporter or hooks.

Each is a plain function, for any test runner. It raises ``AssertionError`` with the rule that was
broken, and lets through whatever the host's code raises.
"""
