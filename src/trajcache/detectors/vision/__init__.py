"""How two screenshots differ. Importing this loads NumPy and Pillow."""
