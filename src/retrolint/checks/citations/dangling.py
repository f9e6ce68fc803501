"""A marker or URL that is not among the sources given."""

import re
from collections.abc import Iterable, Iterator

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Check, Options
from retrolint.checks.citations.claims import claims
from retrolint.checks.citations.markers import Marker, markers
from retrolint.checks.citations.pages import links
from retrolint.checks.citations.sources import references, sources
from retrolint.checks.citations.urls import Address, HostList, address, find_urls
from retrolint.model.finding import Finding

_SHOWN = 8  # sources listed in a finding
# An answer's own list of references: "[7]: https://...", "[7] Title, https://...".
_DEFINITION = re.compile(r"(?m)^[ \t*-]*\[\^?(\d{1,3})\][^\n]{0,300}?://")


class DanglingOptions(Options):
    allowed_hosts: list[str] = []


class Dangling(Check[DanglingOptions]):
    options_type = DanglingOptions

    def __post_init__(self) -> None:
        self._allowed = HostList((host, True) for host in self.options.allowed_hosts)

    def check(self, analysis: Analysis) -> Iterable[Finding]:
        return [*self._markers(analysis), *self._urls(analysis)]

    def _markers(self, analysis: Analysis) -> Iterator[Finding]:
        dangling = [reference.marker for reference in analysis.part(references) if not reference.sources]
        exchange = analysis.exchange
        if not dangling or (exchange.hidden and not exchange.citations):
            return
        given = analysis.part(sources)
        labels = list(dict.fromkeys(source.label for source in given.all))
        defined = set(_DEFINITION.findall(analysis.answer))
        denied = {marker for claim in analysis.part(claims) if claim.denies_the_source for marker in claim.markers}
        judged = set()
        # A log may list each cited URL once, however many numbers the answer gave it.
        numbers = {reference.marker.label for reference in analysis.part(references)}
        is_renumbered = not any(source.text for source in given.all) and len(numbers) >= max(2, len(given.all))
        for marker in dangling:
            written = analysis.answer[marker.start : marker.end]
            if marker in denied or (marker.noun, marker.label) in judged:
                continue
            judged.add((marker.noun, marker.label))
            if marker.label not in defined and not _copied(marker, written, given.texts):
                yield self.finding(
                    "This citation points to no source that was given.",
                    analysis.answer,
                    (marker.start, marker.end),
                    severity="note" if is_renumbered else None,
                    details=[_listing(labels)],
                    sources=labels[:_SHOWN],
                )

    def _urls(self, analysis: Analysis) -> Iterator[Finding]:
        exchange = analysis.exchange
        with_urls = [context.url for context in exchange.contexts if context.url]
        if exchange.hidden or not (analysis.part(links) or (with_urls and exchange.citations)):
            return
        # Beside contexts with URLs, the log's citations are the model's claims; alone, they are what it was given.
        given = with_urls or [citation.url for citation in exchange.citations]
        if not (given or _has_sources(analysis)):
            return
        known = {address(url) for url in given}
        texts = [*analysis.part(sources).texts, *(context.id or "" for context in exchange.contexts)]
        texts = [text.replace("\\/", "/").replace("\\n", "\n") for text in texts]
        known |= {address(text[start:end]) for text in texts for start, end in find_urls(text)}
        cited: dict[Address, tuple[int, int] | None] = {}
        for span, page in [*analysis.part(links), *((None, address(c.url)) for c in exchange.citations if with_urls)]:
            cited.setdefault(page, span)
        for page, span in cited.items():
            if page.host and not self._allowed.get(page) and not _among(page, known, texts):
                near = sorted(str(other) for other in known if other.host == page.host)
                yield self.finding(
                    "This URL is not among the sources given."
                    if span
                    else "A cited URL is not among the sources given.",
                    analysis.answer,
                    span,
                    details=[f"From the same site: {', '.join(near[:3])}" if near else f"No source is on {page.host}."],
                    url=str(page),
                    look_for=near[0] if near else page.host,
                )


def _has_sources(analysis: Analysis) -> bool:
    """In plain chat a link is the model's own suggestion, and nothing says that it had to come from anywhere."""
    return any(context.role in ("document", "tool") for context in analysis.exchange.contexts) or (
        len(analysis.part(sources).all) > (0 if analysis.part(markers) else 1)
    )


def _among(page: Address, known: set[Address], texts: list[str]) -> bool:
    """A link may leave off a query, or go to the front page of a source's site; a source may leave off the scheme."""
    if page in known or any(
        other.host == page.host and (not page.path or other[:2] == page[:2]) and not page.query for other in known
    ):
        return True
    written = re.compile(
        rf"(?i){re.escape(str(page))}/?(?![\w/-]|\.\w)" if page.path else rf"(?i)\b{re.escape(page.host)}"
    )
    return any(written.search(text) for text in texts)


def _copied(marker: Marker, written: str, texts: list[str]) -> bool:
    """Whether the marker is a source's own footnote or cross-reference, and not just the prompt's example of one."""
    if marker.number is not None and not marker.noun:
        written = f"[{marker.number}]"
    elif marker.noun:
        written = f"{marker.noun} {marker.number}"
    for text in texts:
        for found in re.finditer(rf"(?i){re.escape(written)}(?!\d)", text):
            if not re.search(
                r"(?i)\b(?:cit\w+|e\.g\.|like|such as|example|format)\W[^\n]*$",
                text[max(0, found.start() - 40) : found.start()],
            ):
                return True
    return False


def _listing(labels: list[str]) -> str:
    more = f", and {len(labels) - _SHOWN} more" if len(labels) > _SHOWN else ""
    return f"The sources given are {', '.join(labels[:_SHOWN])}{more}."
