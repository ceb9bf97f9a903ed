"""File formats, read with positions so that a writer can splice single values."""
