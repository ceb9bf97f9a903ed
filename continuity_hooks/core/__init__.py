"""The types that pass between the layers."""
