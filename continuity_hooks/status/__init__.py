"""Gathers where work stands, for `resume`, `claims` and `report`."""
