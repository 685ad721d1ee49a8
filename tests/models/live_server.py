"""Tries the three backends against a real server. It is run by hand, not by pytest.

llama-server -m SmolLM2-1.7B-Instruct.gguf -c 8192 --port 8080 \\
    --chat-template-file tests/models/tools_template.jinja
nox -s live -- http://127.0.0.1:8080/v1

llama.cpp offers all three APIs. Each backend holds the conformance conversation with it.
"""

import argparse
import sys
import time

from trajcache.core.errors import ModelError
from trajcache.models import Anthropic, OpenAI, OpenAICompatible
from trajcache.testing import check_model


def main():
    parser = argparse.ArgumentParser(description="Try the three backends against a real server.")
    parser.add_argument("base_url")
    parser.add_argument("--name", default="local", help="the model's name on the server")
    parser.add_argument("--pictures", action="store_true", help="the model can see")
    arguments = parser.parse_args()
    failures = 0
    for backend, limit in (
        (OpenAICompatible, "max_tokens"),
        (Anthropic, "max_tokens"),
        (OpenAI, "max_output_tokens"),
    ):
        model = backend(
            arguments.name,
            base_url=arguments.base_url,
            api_key="none",
            timeout=900,
            retries=0,
            # A small model wanders unless it is held to its likeliest words.
            options={"temperature": 0, limit: 120},
        )
        start = time.monotonic()
        try:
            check_model(model, pictures=arguments.pictures)
            print(f"{backend.__name__}: passed in {time.monotonic() - start:.0f} s", flush=True)
        except (AssertionError, ModelError) as error:
            print(f"{backend.__name__}: {error}", flush=True)
            failures += 1
    return failures


if __name__ == "__main__":
    sys.exit(main())
