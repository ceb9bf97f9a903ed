"""The coding agents whose hooks we answer."""
