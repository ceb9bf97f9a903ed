"""What `init --with modes` does."""

from continuity_hooks.core.set_up import SetUp
from continuity_hooks.protocols.modes import SESSION_FOLDER

SET_UP = SetUp(
    config_table="[modes]\nin_use = true\n",
    ignored=(SESSION_FOLDER,),
    first_step="Start a session with, for example: continuity mode plan",
)
