"""The hook managers that may run our hooks."""
