"""What git, hook managers and coding agents run. None of it imports argparse."""
