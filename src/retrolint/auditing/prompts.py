"""The prompt as it was sent, and the part of it that a run's exchanges share."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress

import msgspec

from retrolint.model.exchange import Exchange
from retrolint.readers.dialects.request import read_request
from retrolint.readers.values import as_dict, parsed
from retrolint.store.configurations import INPUT, canonical
from retrolint.store.database import Store
from retrolint.store.loading import load_exchanges

SAMPLE = 24
_INSTRUCTING = ("system", "tools")
_GIVEN = (*_INSTRUCTING, "user", "document")


def as_sent(exchange: Exchange) -> Exchange:
    """A record's flat fields can leave out the instructions, so the request counts where there is one."""
    body = as_dict(parsed(exchange.request.content.decode())) if exchange.request else {}
    sent = read_request(as_dict(body.get("body")) or body)
    if not (sent.question or sent.contexts):
        sent = exchange
    for context in sent.contexts:
        if context.role == "tools":
            with suppress(msgspec.DecodeError):
                context.text = canonical(context.text)
    return sent


def prompt_texts(sent: Exchange) -> list[str]:
    """Everything but the model's own earlier turns and what tools made of them."""
    return [*(context.text for context in sent.contexts if context.role in _GIVEN), sent.question or ""]


def sent_at(store: Store, run_id: int, positions: Iterable[int]) -> dict[int, Exchange]:
    return {position: as_sent(exchange) for position, exchange in load_exchanges(store, run_id, positions)}


def sample_positions(store: Store, run_id: int) -> list[int]:
    """Exchanges with different prompts, chosen so that the order of the log does not matter."""
    sql = f"SELECT min(position) FROM records WHERE run_id = $run GROUP BY {INPUT} ORDER BY {INPUT} LIMIT {SAMPLE}"
    return [position for (position,) in store.rows(sql, run=run_id)]


def prompt_hash(store: Store, run_id: int, positions: Iterable[int]) -> str | None:
    """Of the instructions, tools and wording that these prompts share."""
    sample = list(sent_at(store, run_id, positions).values())
    instructions = ["\n".join(c.text for c in sent.contexts if c.role in _INSTRUCTING) for sent in sample]
    # In a lone question there is no telling the template from what was filled in.
    questions = [sent.question or "" for sent in sample] if len(sample) > 1 else []
    shared = "\n".join(filter(None, [_shared(instructions), _shared(questions)]))
    return short_hash(shared) if shared else None


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _shared(texts: list[str]) -> str:
    """The common opening, and the lines that every text has."""
    if len(set(texts)) < 2:
        return "".join(texts[:1])
    opening = os.path.commonprefix(texts)  # noqa: RUF071 (these are not paths)
    # Up to a mark that ends an instruction: many questions begin with the same few words.
    opening = opening[: max(map(opening.rfind, ".:\n")) + 1]
    lines = set.intersection(*(set(text[len(opening) :].splitlines()) for text in texts))
    return "\n".join([opening, *sorted(lines)]).strip()
