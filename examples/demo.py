"""Learn a flow on the bundled app, replay it with new data, and repair it after a redesign.

python examples/demo.py                                      a scripted model, no key
python examples/demo.py --model anthropic:claude-sonnet-5-6  a real one

The flow itself is ``new_customer`` in trajcache/testing/demo/tour.py.
"""

from trajcache.testing.demo.tour import main

if __name__ == "__main__":
    main()
