"""Fuzzes one group of `targets.py` with atheris. Only `scripts/fuzz` runs it."""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["continuity_hooks"]):
    import continuity_hooks.engine.config_reader
    import continuity_hooks.engine.protocols
    import continuity_hooks.formats.frontmatter_reader
    import continuity_hooks.protocols.progress.records.reader

    from targets import TARGETS

    continuity_hooks.engine.protocols.all_rules()

group, *options = sys.argv[1:]
targets = list(TARGETS[group].values())


def one_input(data):
    """The first byte chooses the target."""
    if data:
        targets[data[0] % len(targets)][0](data[1:])


if options and Path(options[0]).is_file():  # A find, to see it again.
    one_input(Path(options[0]).read_bytes())
    sys.exit()
with tempfile.TemporaryDirectory() as corpus:
    for number, (_, sample) in enumerate(targets):
        Path(corpus, str(number)).write_bytes(bytes([number]) + sample)
    atheris.Setup([sys.argv[0], corpus, "-timeout=10", *options], one_input)
    atheris.Fuzz()
