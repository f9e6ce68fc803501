"""Native records for tests."""


def chat(prompt, answer, **params):
    """A Chat Completions request and its response."""
    message = {"role": "assistant", "content": answer}
    return {
        "request": {"model": "test-model", "messages": [{"role": "user", "content": prompt}], **params},
        "response": {"object": "chat.completion", "choices": [{"message": message, "finish_reason": "stop"}]},
    }


def rag(id, context, answer, **fields):
    """A flat record with one passage."""
    return {"id": id, "question": "What do the notes say?", "contexts": [context], "answer": answer, **fields}


def leaky_run():
    """Zorvath is invented in two answers, twice in one of them, and Quillon in a third. The fourth is clean."""
    notes = "The ferry leaves the harbour at dawn and the captain checks the cargo."
    return [
        rag("a", notes, "The ferry leaves Zorvath at dawn. The captain checks the cargo in Zorvath."),
        rag("b", notes, "The captain checks the cargo with Zorvath at dawn."),
        rag("c", notes, "The ferry leaves the harbour at dawn with Quillon."),
        rag("d", notes, "The ferry leaves the harbour at dawn."),
    ]
