"""Payload text in the details of a finding."""


def shortened(text: str, chars: int = 200) -> str:
    """On one line, and cut where it is long."""
    return " ".join(text[:chars].split()) + "…" * (len(text) > chars)
