"""Who may write what. It knows no task format and no storage."""
