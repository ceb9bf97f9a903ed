"""The verbs that edit files. Each makes a proposal, which is judged and only then written."""
