"""The `retrieval` pack, which has measures and no rules."""
