"""The project's words as data, and the seams' protocols. Nothing here does I/O."""
