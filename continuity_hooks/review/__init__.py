"""What some work really did: to the tasks, to the tests, and with which waivers."""
