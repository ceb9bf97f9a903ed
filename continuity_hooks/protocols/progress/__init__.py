"""The progress tree: phases, slices, tasks and the claims on them."""
