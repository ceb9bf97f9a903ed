"""The forges whose CI jobs we write and judge."""
