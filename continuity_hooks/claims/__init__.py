"""Who may write what. It knows no task format and no storage."""

from continuity_hooks.core.declaration import Pack

WRITES = Pack(
    "claims.write_rules:RULES",
    also_judges=lambda change: True,
    unanswerable="claims.write_rules:unanswerable",
)
