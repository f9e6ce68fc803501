"""Replaces secrets and base64 media, and leaves every other byte alone."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any

import stringzilla

from retrolint.readers import limits
from retrolint.readers.values import dumps, plain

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
    + rb"""(?: (?:sk|pk-lf|xai|pplx|nvapi|tvly|glpat|xox[abprs])-(?=[\w-]{0,60}[A-Z0-9])(?=[\w-]{0,60}[A-Za-z0-9]{12})[\w-]{17,}
             | (?:gsk|hf|r8|gh[opusr]|[sr]k_live|[sr]k_test)_[A-Za-z0-9]{20,}
             | (?:github_pat|lsv2_pt|lsv2_sk)_\w{20,}
             | AIza[\w-]{30,}
             | (?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9]) )""",
    re.VERBOSE,
)
_WEB_TOKEN = re.compile(rb"eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{10,}+")
_ANNOUNCED = re.compile(
    rb"""(?: \b(?:bearer|authorization:\ basic)\ | (?:[?&]|u0026)(?:key|token|sig|x-amz-(?:signature|credential))=
           | (?:api[_-]?key|(?:access|auth|security)[_-]?token|secret(?:[_-]access)?(?:[_-]?key)?|password)
             [\\"']{0,3}\ ?[:=]\ ?[\\"']{0,3} )\Z""",
    re.VERBOSE | re.IGNORECASE,
)
_ANNOUNCED_VALUE = re.compile(rb"(?=[^0-9]{0,40}[0-9])[\w+/%~-]++(?:\.[\w+/%~-]++)*+=*")
_URL_LOGIN = re.compile(rb"://([^\s/:@\"\\]*:[^\s/@\"\\]+)\Z")

_BASE64 = re.compile(rb"(?:[A-Za-z0-9+/_-]++|\\/|(?:\\r)?\\n(?=[A-Za-z0-9+/]{40}))++=*")
_MEDIA_MAGIC = (b"iVBORw0KGg", b"/9j/", b"JVBERi0", b"R0lGOD", b"UklGR", b"SUQz", b"T2dnUw", b"UEsDB", b"ZkxhQ")
_MEDIA_FIELD = re.compile(rb"""(?:data|bytes|b64\w*|base64\w*|images?|audio|blob)[\\"']+: ?\[?[\\"']+\Z""", re.I)
_OPAQUE_FIELD = re.compile(rb"(?:signature|encrypted_\w+)\W+\Z", re.I)

_SECRET_NAME = re.compile(
    r"(?:.*[_-])?(?:api[_-]?key|(?:access|secret|private|subscription)[_-]?key(?:_id)?|secret|password|authorization"
    r"|cookies?|credentials?|(?:access|auth|api|bearer|session|refresh|ad|hf)[_-]?token)|(?:\w*_)?headers|\w+ApiKey",
    re.IGNORECASE,
)


def scrub(data: bytes) -> bytes:
    """`data` itself where there is nothing to replace. JSON stays valid."""
    pieces, position = [], 0
    for start, end, replacement in sorted([*_in_long_runs(data), *_url_logins(data)]):
        if start >= position:
            pieces += [data[position:start], replacement.encode()]
            position = end
    return b"".join([*pieces, data[position:]]) if pieces else data


def scrub_text(text: str) -> str:
    data = text.encode()
    return text if (scrubbed := scrub(data)) is data else scrubbed.decode()


def _in_long_runs(data: bytes) -> Iterator[tuple[int, int, str]]:
    mask = stringzilla.translate(data, _MASK)
    end = 0
    while (start := mask.find(_RUN, end)) >= 0:
        end = mask.find(b" ", start) % (len(mask) + 1)
        if end - start < 40 and data[start:end].isalpha() and not data.startswith((b"AKIA", b"ASIA"), start):
            continue  # a long word
        before = data[max(0, start - _LOOK_BEHIND) : start]
        if _is_media(data[start : min(end, start + 400)], end - start, before) and (
            media := _BASE64.match(data, start)
        ):
            end = media.end()
            digest = hashlib.sha256(memoryview(data)[start:end]).hexdigest()[:12]
            yield start, end, f"{MEDIA}: {end - start} characters, sha256 {digest}]"
        elif token := _WEB_TOKEN.match(data, start) or (
            before.endswith((b" ", b"=", b":", b'"', b"'"))
            and _ANNOUNCED.search(before)
            and _ANNOUNCED_VALUE.match(data, start)
        ):
            end = token.end()
            yield start, end, SECRET
        else:
            yield from ((*key.span(), SECRET) for key in _KNOWN_KEY.finditer(data, start, end))


def _is_media(opening: bytes, length: int, before: bytes) -> bool:
    if before.endswith(b"base64,"):
        return True
    if length < 60 or before.endswith(b"\\"):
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


def without_secrets(value: Any, found: list[tuple[str, str]] | None = None, depth: int = 0) -> Any:
    """Logged settings without their credentials and headers, whose names and values are added to `found`."""
    if depth > limits.NESTING:
        raise limits.too_deep()
    if isinstance(value, dict):
        kept = {}
        for name, item in value.items():
            if not (isinstance(item, str | dict | list) and _SECRET_NAME.fullmatch(name)):
                kept[name] = without_secrets(item, found, depth + 1)
            elif found is not None:
                found += _strings(name, item)
        return kept
    if isinstance(value, list):
        return [without_secrets(item, found, depth + 1) for item in value]
    return scrub_text(value) if isinstance(value, str) else plain(value)


def _strings(name: str, value: Any) -> list[tuple[str, str]]:
    if isinstance(value, dict):
        return [pair for key, item in value.items() for pair in _strings(key, item)]
    if isinstance(value, list):
        return [pair for item in value for pair in _strings(name, item)]
    return [(name, value)] if isinstance(value, str) and value else []


def scrub_fields(data: bytes, fields: list[tuple[str, str]]) -> bytes:
    """Replaces the string, or list of strings, of each field that `without_secrets` found."""
    string = rb'"(?:[^"\\]++|\\.)*+"'
    for name in dict(fields):
        field = rb"(%s\s*:\s*)(?:%s|\[(?:[\s,\[]|%s|\](?=\s*[,\]]\s*[\[\]]))*+\]{1,2}?)" % (
            re.escape(dumps(name)),
            string,
            string,
        )
        data = re.sub(field, lambda match: match[1] + re.sub(string, dumps(SECRET), match[0][len(match[1]) :]), data)
    return data
