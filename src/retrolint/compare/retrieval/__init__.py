"""Retrieval quality, and the gates that keep a retriever silent."""
