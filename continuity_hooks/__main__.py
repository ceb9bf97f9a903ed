import gc
import sys

from continuity_hooks.cli import main

gc.set_threshold(100_000)  # Imports make no garbage, and are most of what a hook does.
status = main()
gc.freeze()  # Spares every commit the collector's last sweep over the imported modules.
sys.exit(status)
