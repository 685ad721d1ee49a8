"""``python -m trajcache`` is the ``trajcache`` command."""

from trajcache.cli import main

if __name__ == "__main__":
    main(prog_name="trajcache")
