import gc
import sys

from continuity_hooks.cli import main

status = main()
gc.freeze()  # Spares every commit the collector's last sweep over the imported modules.
sys.exit(status)
