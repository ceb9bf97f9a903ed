"""The verbs of the snapshot, `ops/STATE.md`."""
