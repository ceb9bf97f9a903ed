import sys

from continuity_hooks.cli import main

sys.exit(main())
