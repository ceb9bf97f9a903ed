"""`continuity merge-state`"""

from continuity_hooks.commands.hooks import merge_driver


def run(arguments: list[str]) -> int:
    return merge_driver.run("merge-state", arguments)
