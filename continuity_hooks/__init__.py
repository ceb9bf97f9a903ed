"""Git hooks that enforce the progress, claim and state files of coding agents.

The public Python surface is `__version__` and `continuity_hooks.cli.main`. All else is internal.
"""

__version__ = "0.3.0"
