"""The process around `cli.main`, trimmed for hooks that run on every edit and commit."""

import gc
import os


def run() -> None:
    gc.set_threshold(100_000)  # Imports make no garbage, and are most of what a hook does.
    from continuity_hooks.cli import main

    status = main()
    try:
        print(end="", flush=True)
    except OSError:
        status = status or 2
    # Everything is written by now, and taking the modules apart would only cost time.
    os._exit(status)


if __name__ == "__main__":
    run()
