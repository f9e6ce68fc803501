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
