"""What the hooks of coding agents do: before a write or a command, and as a session starts, compacts and stops."""
