"""Turning a status that is no success into an error that says what to do, and gives nothing away."""

import html
import math
import re
import time
from collections.abc import Iterator
from email.utils import mktime_tz, parsedate_tz

from .bodies import essence
from .call import current_call
from .connections import Answer
from .errors import ApiError, Remedy
from .jsondata import Json
from .leniency import convert
from .reply import decode_text, parse_json

_LONGEST_MESSAGE = 400
_TEXT_KEYS = ("message", "Message", "msg", "error_description", "errorMessage", "error_message", "detail", "title")
_NESTING_KEYS = ("error", "errors", "errorMessages", "details", "description", "reason")
_PLACE_KEYS = ("field", "param", "loc", "name")
_XML_MESSAGE = re.compile(r"<(?:message|faultstring|error)>([^<]+)</", re.IGNORECASE)
_URL = re.compile(r"\bhttps?://\S+", re.IGNORECASE)
_NOT_FOR_READERS = re.compile(r"<(!doctype|\?xml|html|head|body|title|h1|p)\b|Traceback \(most", re.IGNORECASE)


def retry_after(answer: Answer) -> float | None:
    """The seconds that the API asks us to wait."""
    text = answer.headers.get("Retry-After", "")
    if (seconds := convert(text, float)) is not None:
        return max(seconds, 0)
    try:
        return max(mktime_tz(moment) - time.time(), 0) if (moment := parsedate_tz(text)) else None
    except (ValueError, OverflowError):
        return None


def refusal(answer: Answer, login: str, code: str | None) -> ApiError:
    """`login` names the settings that a 401 is about."""
    status, wait = answer.status, retry_after(answer)
    throttled = status == 403 and (wait is not None or answer.headers.get("X-RateLimit-Remaining") == "0")
    advice = ""
    if status >= 500:
        message, remedy = "The API failed", Remedy.TRY_LATER
    elif status == 429 or throttled:
        message, remedy = "The API's rate limit was reached", Remedy.TRY_LATER
    elif status == 401:
        message, remedy = "The API refused the login", Remedy.ASK_OPERATOR
        advice = f" Check {login}." if login else ""
    elif status in (402, 403, 407):
        message, remedy = "The API does not permit this", Remedy.ASK_OPERATOR
    else:
        message = "The API did not find it" if status in (404, 410) else "The API refused the request"
        remedy = Remedy.TRY_LATER if status in (408, 423, 425) else Remedy.FIX_CALL
    if wait and remedy is Remedy.TRY_LATER:
        advice = f" It asks for a wait of {math.ceil(wait)} seconds."
    said = _own_words(answer) if 400 <= status < 500 else ""
    quoted = f": {said.removesuffix('.')}" if said else ""
    return ApiError(f"{message} (status {status}){quoted}.{advice}", remedy, status, code)


def shorten(text: str) -> str:
    # Secrets and hosts go first: once cut in half, they would not be recognised.
    call = current_call.get()
    text = _URL.sub("[URL]", text)
    if len(text) > _LONGEST_MESSAGE:
        for private in sorted(call.secrets | call.hosts, key=len, reverse=True):
            text = text.replace(private, "[hidden]")
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_MESSAGE else text[:_LONGEST_MESSAGE] + "…"


def _own_words(answer: Answer) -> str:
    data = parse_json(answer)
    if isinstance(data, dict | list | str):
        found = list(_messages(data)) or list(_nested_messages(data))
    else:
        found = _text_messages(decode_text(answer), essence(answer.headers.get("Content-Type", "")))
    return shorten("; ".join(dict.fromkeys(text for text in found if not _NOT_FOR_READERS.search(text))))


def _text_messages(text: str, media_type: str) -> list[str]:
    """The sentences in an error body that is no JSON, whatever its label says."""
    if "html" in media_type:
        return []
    if text.lstrip().startswith("<"):
        return [html.unescape(message) for message in _XML_MESSAGE.findall(text)]
    is_prose = not text.lstrip().startswith(("{", "[")) and "\ufffd" not in text and "\0" not in text
    return [text] if media_type == "text/plain" or is_prose else []


def _nested_messages(data: Json) -> Iterator[str]:
    """For an error inside an envelope of the API's own, such as `{"status": {"error": ...}}`."""
    for item in data.values() if isinstance(data, dict) else ():
        if isinstance(item, dict):
            yield from _messages(item)


def _is_by_field(data: dict[str, Json]) -> bool:
    """Whether these are lists of faults by field, where `title` or `description` is just one more field."""
    lists = all(isinstance(item, list) for item in data.values())
    return lists and data.keys().isdisjoint(("errors", "errorMessages", "details"))


def _messages(data: Json, by_field: bool = False) -> Iterator[str]:
    """The sentences in an error body. `by_field` says that unknown keys may name the fields at fault."""
    if isinstance(data, str) and data:
        yield data
    elif isinstance(data, list):
        for item in data:
            yield from _messages(item, by_field)
    elif by_field and isinstance(data, dict) and _is_by_field(data):
        yield from (f"{key}: {text}" for key, item in data.items() for text in _messages(item))
    elif isinstance(data, dict):
        found = [text for key in (*_TEXT_KEYS, *_NESTING_KEYS) for text in _messages(data.get(key), by_field=True)]
        found = found or list(_messages(data.get("code")))
        place = next((data[key] for key in _PLACE_KEYS if by_field and data.get(key)), None)
        place = ".".join(map(str, place)) if isinstance(place, list) else place
        yield from (f"{place}: {text}" if isinstance(place, str) else text for text in found)
        if not found:
            for key, item in data.items():
                if by_field or isinstance(item, list):
                    yield from (f"{key}: {text}" for text in _messages(item))
