"""Getting the hooks run: natively, or by the pre-commit framework."""
