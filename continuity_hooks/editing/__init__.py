"""What the editing verbs share. A verb makes a proposal, which is judged and only then written."""
