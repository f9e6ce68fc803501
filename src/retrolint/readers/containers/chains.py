"""Follows `previous_response_id`, under which the server keeps the earlier turns and the request holds only the new."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from retrolint.readers.dialects.response import decode_response
from retrolint.readers.values import as_list, dig, parsed

LINK = "previous_response_id"

_Record = TypeVar("_Record")


def with_earlier_turns(records: Iterable[_Record]) -> Iterator[_Record]:
    """A call inherits the input and output of the one before it, but not its instructions."""
    threads: dict[str, list[Any]] = {}
    for record in records:
        if (
            isinstance(record, dict)
            and "stored" not in record
            and dig(request := parsed(record.get("request")), "input")
        ):
            link = request.get(LINK)
            earlier = threads.get(str(link)) if link else []
            if earlier:
                record["earlier_turns"] = earlier
            response = decode_response(record.get("response"))
            if earlier is not None and isinstance(name := dig(response, "id"), str):
                asked = request["input"]
                turns = [{"role": "user", "content": asked}] if isinstance(asked, str) else as_list(asked)
                threads[name] = [*earlier, *turns, {"role": "assistant", "content": dig(response, "output")}]
        yield record
