"""The session snapshot, `ops/STATE.md`."""
