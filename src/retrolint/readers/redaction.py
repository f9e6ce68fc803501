"""Replaces secrets and base64 media, and leaves every other byte alone."""

import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any

import stringzilla

from retrolint.readers import limits
from retrolint.readers.values import dumps, snake_case

SECRET = "[secret removed]"
MEDIA = "[media removed"

# Keys and base64 are both long runs of these bytes, which prose hardly has. Finding such runs takes one table look-up
# and one substring search, at gigabytes a second, and the patterns below are tried only there.
_TOKEN_BYTES = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+/"
_MASK = bytes(ord("x") if byte in _TOKEN_BYTES else ord(" ") for byte in range(256))
_RUN = b"x" * 20
_LOOK_BEHIND = 48

_WORD_START = rb"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
_KNOWN_KEY = re.compile(
    _WORD_START
    + rb"""(?: (?:sk|pk-lf|xai|pplx|nvapi|tvly|glpat|xox[abprs])-(?=[\w-]{0,60}(?:[A-Z0-9]{2}|[^\W_]{16}))[\w-]{17,}
             | (?:gsk|hf|r8|gh[opusr]|[sr]k_live|[sr]k_test)_[A-Za-z0-9]{20,}
             | (?:github_pat|lsv2_pt|lsv2_sk)_\w{20,}
             | AIza[\w-]{20,}
             | (?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9]) )""",
    re.VERBOSE,
)
_WEB_TOKEN = re.compile(rb"eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{10,}+")
_ANNOUNCED = re.compile(
    rb"""(?: \b(?:bearer|authorization:\ basic)\ | (?:[?&]|u0026)(?:key|token|sig|x-amz-(?:signature|credential))=
           | (?:api[_-]?key|(?:access|auth|security)[_-]?token|secret(?:[_-]access)?(?:[_-]?key)?|password)
             [\\"']{0,3}\ ?[:=]\ ?[\\"']{0,3} )\Z""",
    re.VERBOSE,
)
_ANNOUNCED_VALUE = re.compile(rb"(?=[^0-9]{0,40}[0-9])[\w+/%~-]++(?:\.[\w+/%~-]++)*+=*")
_URL_KEY = re.compile(rb"[?&](?:api[_-]?)?key=([\w%.~-]{6,}+)")
_URL_LOGIN = re.compile(rb"://([^\s/:@\"\\]*:[^\s/@\"\\]+)\Z")

_BASE64 = re.compile(rb"(?:[A-Za-z0-9+/_-]++|\\/|(?:\\r)?\\n(?=[A-Za-z0-9+/]{40}))++=*")
_MEDIA_MAGIC = (b"iVBORw0KGg", b"/9j/", b"JVBERi0", b"R0lGOD", b"UklGR", b"SUQz", b"T2dnUw", b"UEsDB", b"ZkxhQ")
_MEDIA_FIELD = re.compile(rb"""(?:data|bytes|b64\w*|base64\w*|images?|audio|blob)[\\"']+: ?\[?[\\"']+\Z""", re.I)
_OPAQUE_FIELD = re.compile(rb"(?:signature|encrypted_\w+)\W+\Z", re.I)

_SECRET_NAME = re.compile(
    r"(?:\w*_)?(?:api_?key|(?:access|secret|private|subscription)_key(?:_id)?|secret|password|authorization|cookies?"
    r"|credentials?|headers|(?:access|auth|api|bearer|session|refresh|ad|hf)_token)|token|auth"
)
_STRING = rb'"(?:[^"\\]++|\\.)*+"'
_SCHEMA_PARTS = ("properties", "$defs", "definitions")  # in which `password` names a field and holds no password


def scrub(data: bytes) -> bytes:
    """`data` itself where there is nothing to replace. JSON stays valid."""
    mask = stringzilla.Str(stringzilla.translate(data, _MASK))
    found = list(_in_long_runs(data, mask, start)) if (start := mask.find(_RUN)) >= 0 else []
    if b"@" in data:
        found += _url_logins(data)
    if b"=" in data and stringzilla.contains(data, b"key="):
        found += [(*key.span(1), SECRET) for key in _URL_KEY.finditer(data)]
    if not found:
        return data
    pieces, position = [], 0
    for start, end, replacement in sorted(found, key=lambda span: (span[0], -span[1])):
        if start >= position:
            pieces += [data[position:start], replacement.encode()]
            position = end
    return b"".join([*pieces, data[position:]])


def scrub_text(text: str) -> str:
    data = text.encode()
    return text if (scrubbed := scrub(data)) is data else scrubbed.decode()


def _in_long_runs(data: bytes, mask: stringzilla.Str, start: int) -> Iterator[tuple[int, int, str]]:
    while start >= 0:
        end = mask.find(b" ", start) % (len(mask) + 1)
        is_word = end - start < 40 and data[start:end].isalpha() and not data.startswith((b"AKIA", b"ASIA"), start)
        for span in () if is_word else _in_run(data, start, end):
            yield span
            end = max(end, span[1])
        start = mask.find(_RUN, end)


def _in_run(data: bytes, start: int, end: int) -> list[tuple[int, int, str]]:
    before = data[max(0, start - _LOOK_BEHIND) : start]
    if before.endswith(b"\\") and data[start] in b"nrtbfu/":  # the run opens with the rest of a JSON escape
        start += 5 if data.startswith(b"u", start) else -1 if data.startswith(b"/", start) else 1
        before = data[max(0, start - _LOOK_BEHIND) : start]
    opening = data[start : min(end, start + 400)].removeprefix(b"\\")
    if _is_media(opening, end - start, before) and (media := _BASE64.match(data, end - 1)):
        digest = hashlib.sha256(memoryview(data)[start : media.end()]).hexdigest()[:12]
        return [(start, media.end(), f"{MEDIA}: {media.end() - start} characters, sha256 {digest}]")]
    token = _WEB_TOKEN.match(data, start)
    if not token and _ANNOUNCED.search(before.lower()):
        token = _ANNOUNCED_VALUE.match(data, start)
    return [(*key.span(), SECRET) for key in ([token] if token else _KNOWN_KEY.finditer(data, start, end))]


def _is_media(opening: bytes, length: int, before: bytes) -> bool:
    if before.endswith(b"base64,"):
        return True
    if length < 60:
        return False
    if opening.startswith(_MEDIA_MAGIC):
        return True
    if _MEDIA_FIELD.search(before):
        return length >= 1000 or (length >= 200 and _looks_encoded(opening))
    return length >= 50_000 and _looks_encoded(opening) and not _OPAQUE_FIELD.search(before)


def _looks_encoded(run: bytes) -> bool:
    """Rules out a gene sequence, a long number and a hex dump."""
    return not (run.isupper() or run.islower() or run.isdigit() or run.isalpha())


def _url_logins(data: bytes) -> Iterator[tuple[int, int, str]]:
    at = 0
    while (at := data.find(b"@", at + 1)) >= 0:
        if login := _URL_LOGIN.search(data, max(0, at - 200), at):
            yield *login.span(1), SECRET


def without_secrets(value: Any, found: list[tuple[str, str]] | None = None, depth: int = 0, named: bool = True) -> Any:
    """Logged settings without their credentials and headers, whose names and values are added to `found`."""
    if depth > limits.NESTING:
        raise limits.too_deep()
    if isinstance(value, list):
        return [without_secrets(item, found, depth + 1, named) for item in value]
    if not isinstance(value, dict):
        return scrub_text(value) if isinstance(value, str) else value
    kept = {}
    for name, item in value.items():
        if not isinstance(item, (str, dict, list)):
            kept[name] = item
        elif not (named and _SECRET_NAME.fullmatch(snake_case(name))):
            kept[name] = without_secrets(item, found, depth + 1, named and name not in _SCHEMA_PARTS)
        elif found is not None:
            found += _strings(name, item)
    return kept


def _strings(name: str, value: Any) -> list[tuple[str, str]]:
    if isinstance(value, dict):
        return [pair for key, item in value.items() for pair in _strings(key, item)]
    if isinstance(value, list):
        return [pair for item in value for pair in _strings(name, item)]
    return [(name, value)] if isinstance(value, str) and value else []


def scrub_fields(data: bytes, fields: list[tuple[str, str]]) -> bytes:
    """Replaces each value that `without_secrets` found, where it stands under its name or in a list under it."""
    for name, value in fields:
        spellings = b"|".join(map(re.escape, {dumps(value), json.dumps(value).encode()}))
        field = rb"(%s\s*:\s*(?:\[(?:[\s\[\],]|%s){0,200}?)??)(?:%s)" % (re.escape(dumps(name)), _STRING, spellings)
        data = re.sub(field, rb"\1" + dumps(SECRET), data)
    return data
