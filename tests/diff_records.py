"""Runs to compare."""

from records import chat

TOPICS = ["tides", "glaciers", "monsoons", "volcanoes", "deserts", "reefs", "auroras", "geysers", "fjords", "caves"]


def talk(messages, answer="Fine.", **params):
    """An exchange whose request has these messages, each a dict or a (role, content) pair."""
    record = chat("", answer, **params)
    record["request"]["messages"] = [m if isinstance(m, dict) else {"role": m[0], "content": m[1]} for m in messages]
    return record


def quiz(prompt="Explain {}.", **params):
    return [{"id": f"t{n}", **chat(prompt.format(topic), f"On {topic}.", **params)} for n, topic in enumerate(TOPICS)]


def graded(scores, **params):
    """The answer follows the grade, so a new grade comes with a new answer."""
    return [
        {"id": f"n{n}", "score": score, **chat(f"Add {n} and {n + 1}.", f"I make it {score}.", **params)}
        for n, score in enumerate(scores)
    ]


def without_ids(records, prefix):
    """As a proxy logs them: with only the id that the provider made up."""
    bare = [{name: value for name, value in record.items() if name != "id"} for record in records]
    return [r | {"response": r["response"] | {"id": f"chatcmpl-{prefix}{n}"}} for n, r in enumerate(bare)]


def fields(result):
    return {change["field"]: change for change in result["changes"]}


def classes(result):
    names = ("identical", "equivalent", "changed", "downstream", "unknown")
    return {name: result["requests"][name] for name in names if result["requests"][name]}
