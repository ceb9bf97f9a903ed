"""The spec tracker."""
