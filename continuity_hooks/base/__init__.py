"""Small tools that know nothing of the protocols: errors, limits, patterns, files, wording."""
