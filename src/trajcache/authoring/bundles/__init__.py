"""Flows and their playbooks as one file, for another project to verify and install."""
