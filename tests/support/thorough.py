"""``nox -s apps`` makes the long tests at full length. The usual run has ten minutes for all."""

import os

THOROUGH = bool(os.environ.get("TRAJCACHE_THOROUGH"))
