"""Trajectories as Playwright Python, in both directions. No snippet is ever executed."""
