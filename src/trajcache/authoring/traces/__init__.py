"""A Playwright ``trace.zip`` as the snippet that would do the same."""
