"""Choosing the piece of a line that a verdict may show."""

import re
from collections.abc import Callable

from gpu_forensics.parsers.text.screen import Screen
from gpu_forensics.parsers.text.shapes import by_shape

MAX_QUOTE = 320
_LEAD_IN = 140
# Colours and cursor moves, window titles and links, and the choice of character set by `tput`.
_ESCAPE = r"\x1b\[[0-9;?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[()][0-9A-B]"
_ESCAPE_BYTES = re.compile(_ESCAPE.encode())
_UNSHOWABLE = re.compile(
    rf"{_ESCAPE}|[\x00-\x08\x0a-\x1f\x7f-\x9f]|[\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff\ufffd]"
)
_JSON_ESCAPE = re.compile(r'\\u[0-9a-fA-F]{4}(?:\[[0-9;]*m)?|\\.|"')
_NAMED = (
    r"(?:token|secret|passw(?:or)?d|pass(?:phrase|code)|[_-]pass|[\"']pass(?=[\"'])|pswd?|[_-]pw"
    r"|credentials?|signature|[?&;]sig|[_-]sas|sess(?:ion)?[_-]?id|connect\.sid"
    # `pwd` is also the working directory, whose value is a path.
    r"|pwd(?![\"']?[\s=:,]{1,19}[\"']?(?:[/~`]|\.\.?/|\$[({]|\$PWD|[a-z]:\\))"
    r"|(?:api|access|secret|private|wandb|license|account|storage|subscription|functions|session"
    r"|sas|azure\w{0,30}?)[_-]?key)"
)
# Every pair of a cookie header is hidden, since any of them may be the session.
_COOKIES = (
    r"(?i:cookies?[\"']?\s{0,9}[=:]\s{0,9}|--cookie |<cookie )"
    r"(?:[\"']?(?P<cookies>[\w.%-]{1,99}=(?:\"[^\"]{0,999}\"|[^\s\"';]*)"
    r"(?:; ?[\w.%-]{1,99}(?:=(?:\"[^\"]{0,999}\"|\w{3}, [^;\"']{0,40}|[^\s\"';]*))?)*)"
    r"|\{(?P<jar>[\"'][^{}]{6,999}))"
)
_SECRET = re.compile(
    rf"(?i:{_NAMED}[\"']?\]?\s{{0,9}}[=:]\s{{0,9}}|--[\w-]{{0,40}}?{_NAMED}(?: |[\"'], ?)"
    r"|bearer |authorization[\"':= ]{1,4}(?:basic|token|sharedkey(?:lite)?) |wandb login "
    r"|login\((?:key ?= ?)?(?=[\"'])|auth(?: ?= ?)?\([\"'][^\"']{0,99}[\"'], ?(?=[\"'])"
    r"|%\d\dsig%\dd|(?<![\w-])sig=(?=[\w%+/]{40}))"
    r"(?:[\"'](?P<quoted>(?![<\[{(])[^\"']{6,300})|(?P<value>(?![<\[{(-])[^\s\"']{6,}))"
    r"|(?P<known>\b(?:hf_|sk-|gh[pousr]_|github_pat_|glpat-|xox[abp]-|wandb_v\d_|nvapi-|eyJ|AIza)"
    r"[\w.-]{16,}|\bA[KS]IA[0-9A-Z]{16}|(?<=PRIVATE KEY-----).+)"
    r"|://[^/\s:@]{1,99}:(?P<password>[^/\s@]+)@"
    r"|curl .{0,200}?(?:-u|--user) [\"']?[^\s:]{1,99}:(?P<login>[^\s\"']+)"
    rf"|{_COOKIES}"
)
_MAY_BE_SECRET = Screen(
    [
        rb"(?:token|secret|pass|passwd|password|phrase|passcode|psw|pswd|pw|pwd|credentials?|signature"
        rb"|sig|sas|\wkey|-key|sess[_-]?id|session[_-]?id|\.sid|cookies?)[\"'\]]*[^!-~]*[=:]",
        rb"--\S*(?:token|secret|pass|psw|pw|credential|sig|sas|key|sess|\.sid|cookie)",
        rb"bearer |authoriz|login|auth[ =(]|%\d\dsig|<cookie|curl |private key-|://\S+@",
        rb"hf_|sk-|gh._|github_|glpat|xox|wandb_v|nvapi|eyj|aiza|a[ks]ia",
    ],
    ignore_case=True,
)
_KEY_BODY = re.compile(
    r"(?<![\w/+.-])(?=\S{0,63}[0-9])(?=\S{0,63}[a-z])(?=\S{0,63}[A-Z])[A-Za-z0-9][A-Za-z0-9+/]{59,}={0,2}$"
)


def without_escapes(data: bytes) -> bytes:
    return _ESCAPE_BYTES.sub(b"", data) if b"\x1b" in data else data


def mask_secrets(text: str, mask: Callable[[str], str] = lambda _secret: "***") -> str:
    pieces, at = [], 0
    for start, end in _secret_spans(text):
        pieces += [text[at:start], mask(text[start:end])]
        at = end
    return "".join(pieces) + text[at:]


def _secret_spans(text: str) -> list[tuple[int, int]]:
    secrets = _SECRET.finditer(text) if _MAY_BE_SECRET.found_in(text) else ()
    if spans := [found.span(found.lastgroup or 0) for found in secrets]:
        return spans
    is_one_long_word = len(text) >= 60 and " " not in text[-60:]
    return [found.span()] if is_one_long_word and (found := _KEY_BODY.search(text)) else []


def quote(text: str, at: int = 0, raw: str | None = None) -> str:
    """A verbatim piece around position `at`, short of escapes and secrets.

    `raw` is the line as stored, when `text` was cleaned of colours or a JSON wrapper.
    """
    if at > _LEAD_IN:
        text, at = text[at:], 0
    text = text[: 4 * MAX_QUOTE]
    if hidden := _hidden_spans(text):
        low = max((end for begin, end in hidden if begin <= at), default=0)
        high = min((begin for begin, _ in hidden if begin > at), default=len(text))
        text = text[low:high]
    piece = text[:MAX_QUOTE].strip()
    return piece if raw is None or piece in raw else verbatim_part(piece, raw)


@by_shape
def _hidden_spans(text: str) -> tuple[tuple[int, int], ...]:
    spans = (
        []
        if text.isprintable() and text.isascii()
        else [found.span() for found in _UNSHOWABLE.finditer(text)]
    )
    return (*spans, *_secret_spans(text))


def verbatim_part(piece: str, raw: str) -> str:
    """The longest part of a cleaned text that its stored line holds as it is."""
    from difflib import SequenceMatcher

    parts = [part for run in _UNSHOWABLE.split(raw) for part in _JSON_ESCAPE.split(run)]
    if whole := [part.strip() for part in parts if part.strip() and part.strip() in piece]:
        best = max(whole, key=len)
        if 2 * len(best) >= len(piece):
            return best
    reach = 8 * MAX_QUOTE  # a line that goes on in another record meets it at either end
    window = raw if len(raw) <= 2 * reach else f"{raw[:reach]}\n{raw[-reach:]}"
    common = SequenceMatcher(None, piece, window, autojunk=False).find_longest_match()
    return max([piece[common.a : common.a + common.size].strip(), *whole], key=len)
