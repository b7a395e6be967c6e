"""Log text made safe to keep and to show: no credentials, and nothing that can steer a terminal."""

import re
import string
from collections.abc import Callable
from typing import NamedTuple

REDACTED = "[redacted]"

_QUOTE = r"""\\?["']"""
# A backslash may begin a JSON escape that ends the value.
_CHARACTER = r"""(?:[^\s"'\\]|\\(?![nrt"'])|["'](?=\w))"""
_QUOTED = r"""(?<=")(?:[^"\\]|\\(?!"))+|(?<=')[^']+"""
_NO_VALUE = r"""(?:none|null|true|false)(?![^\s,;)\]}"'\\])"""
_VALUE = rf"""(?:b?{_QUOTE})?(?P<secret>{_QUOTED}|(?!["']|{_NO_VALUE}){_CHARACTER}+)"""

# How the name of a credential ends. The vaguer names also stand in sentences, and in the names of tensors.
_PASSWORD = "pass(?:word|wd|phrase)"
_SURE_NAME = (
    rf"{_PASSWORD}|secret|credentials?"
    r"|(?:api|access|secret|private|license|account|model)[-_ ]?key|(?:auth|access|api|hf|hub)[-_ ]?token"
)
_VAGUE_NAME = "token|signature|[-_]key"
# As a word of its own, in any way of joining words: not `bypass`, nor the folder `/key=1`.
_SHORT_NAME = r"(?-i:(?<![a-z/])|(?=[A-Z]))(?:key|sig|auth|pass|pwd)"
_ANY_NAME = rf"{_SURE_NAME}|{_VAGUE_NAME}|{_SHORT_NAME}"
_IN_NAMES = ("pass", "secret", "credential", "key", "token", "sig", "auth", "pwd")
_NO_SENTENCE = r"(?!(?-i:[A-Za-z][a-z]{0,14})[,.:]? )"
_NO_WORD = rf"(?=(?:{_QUOTE})?\w\S{{7}})(?=\S{{0,15}}\d|\S{{16}})"
# A model's name may begin as a token does, but is short and seldom has capitals.
_RANDOM = r"(?=[\w-]{0,16}[a-z\d]{30}|[\w-]{0,64}(?-i:[A-Z]))"


class _Form(NamedTuple):
    hints: tuple[str, ...]
    """The pattern is tried only on text that holds one of these, which is far cheaper to find out."""
    pattern: str
    """Its group `secret` is what must go. It treats all digits alike, so a line's shape can stand for it."""


_FORMS = (
    # https://user:PASSWORD@host, also with a / in the password, or cut short before the @
    _Form(("//", "\\/"), r""":\\?/\\?/(?P<secret>[^\s/"]+)@"""),
    _Form(("://",), r"""://(?P<secret>[\w.%+-]{0,128}:(?!\d{1,5}\b|/)(?:[^\s"@]{1,256}(?=@)|[^\s"@/]+\Z))"""),
    # A signed URL's query, whatever its parameters are called
    _Form(("?",), r"""\?(?P<secret>[\w.%&-]+=(?:[^\s"']*[^\s"'\\:,.;)])?)"""),
    # HF_TOKEN=VALUE, --key=VALUE, Signature%3DVALUE
    _Form(_IN_NAMES, rf"(?:{_ANY_NAME})(?:=| = |%\dD)(?![=\s]){_VALUE}"),
    _Form(("secret_", "token_", "password_"), rf"(?-i:(?:SECRET|TOKEN|PASSWORD)_[A-Z_\d]{{1,40}})={_VALUE}"),
    # --token VALUE, and ['--token', 'VALUE'] as Python prints a command
    _Form(
        _IN_NAMES,
        rf"(?<![\w-])--?[\w.-]{{0,40}}?(?:{_ANY_NAME})(?:{_QUOTE},)?[ \t]+(?![ \t]|(?:{_QUOTE})?-){_VALUE}",
    ),
    # "password": "VALUE", ('token', 'VALUE') and password: VALUE
    _Form(_IN_NAMES, rf"(?:{_ANY_NAME}){_QUOTE} ?: ?b?{_QUOTE}(?P<secret>{_QUOTED})"),
    _Form(_IN_NAMES, rf"\('[\w-]{{0,40}}?(?:{_SURE_NAME}|token)', b?'(?P<secret>[^']+)"),
    _Form(_IN_NAMES, rf"(?:{_SURE_NAME}) ?: +{_NO_SENTENCE}{_VALUE}"),
    _Form(("pass",), rf"{_PASSWORD}:(?!\d{{1,3}}\b){_VALUE}"),
    _Form(_IN_NAMES, rf"(?:{_VAGUE_NAME}): +{_NO_WORD}{_VALUE}"),
    # HTTP headers
    _Form(("bearer",), r"\bbearer +(?![a-z]{1,15}\b)(?P<secret>[\w.~+/=-]+)"),
    _Form(
        ("authorization",),
        rf"""authorization(?:{_QUOTE})?[:=] ?(?:{_QUOTE})?(?P<secret>(?:[\w-]{{1,20}} )?[^\s"'\\]+)""",
    ),
    _Form(("cookie",), rf"""cookie(?:{_QUOTE})?: ?(?:{_QUOTE})?(?P<secret>[\w.-]{{1,64}}=[^"'\\]+)"""),
    # curl -u user:PASSWORD, and TAO's -k KEY
    _Form((" -u ", " --user"), rf""" (?:-u|--user)[ =]["']?[^\s:]{{1,128}}:(?P<secret>{_CHARACTER}+)"""),
    _Form((" -k ",), r""" -k +["']?(?P<secret>\w[\w+/=-]{5,})(?![\w+/=:.-])"""),
    # Tokens that say who issued them: Hugging Face, NGC, GitHub, GitLab, OpenAI, Slack, AWS, Google; JWTs
    _Form(("hf_",), rf"\bhf_{_RANDOM}(?P<secret>[a-z\d]{{20,}})"),
    _Form(("sk-",), rf"(?<![\w-])sk-{_RANDOM}(?P<secret>[\w-]{{20,}})"),
    _Form(
        ("nvapi-", "ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "xox"),
        r"(?<![\w-])(?:nvapi-|gh[posu]_|github_pat_|glpat-|xox[abp]-)(?P<secret>[\w-]{20,})",
    ),
    _Form(("akia", "asia", "aiza"), r"\b(?-i:AKIA|ASIA|AIza)(?P<secret>(?-i:[A-Z\d]{16}\b)|[\w-]{35,})"),
    _Form(("eyj",), r"(?<![\w.-])(?-i:eyJ)(?P<secret>[\w-]{8,}\.[\w.-]{8,})"),
)

_MASKS = str.maketrans(string.ascii_letters + string.digits, "x" * 26 + "X" * 26 + "0" * 10)
_OUTSIDE_ESCAPES = re.compile(r"\\u[0-9a-fA-F]{4}|\\.|([^\\]+)")


def safe(text: str) -> str:
    return plain(redact(text))


def plain(text: str) -> str:
    """Spell out control and direction characters, as in `\\x1b`."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c == "\t" else ascii(c)[1:-1] for c in text)


def redact(text: str) -> str:
    return _replace_secrets(text, lambda _secret: REDACTED)


def mask(unfinished_line: bytes) -> bytes:
    """Hide the secrets in a line whose end is still to come, perhaps in the middle of one.

    Each letter and digit of a secret gives way to another, so `redact` still finds all of it once the line is
    whole. JSON escapes stay, since the line may be inside a record.
    """

    def masked(secret: str) -> str:
        return _OUTSIDE_ESCAPES.sub(lambda part: part[1].translate(_MASKS) if part[1] else part[0], secret)

    text = unfinished_line.decode(errors="surrogateescape")
    return _replace_secrets(text, masked).encode(errors="surrogateescape")


def _replace_secrets(text: str, replacement: Callable[[str], str]) -> str:
    def replace(found: re.Match[str]) -> str:
        start, end = found.span("secret")
        line = found.string
        return line[found.start() : start] + replacement(line[start:end]) + line[end : found.end()]

    lowered = text.lower()
    for hints, pattern in _FORMS:
        if any(map(lowered.__contains__, hints)):
            text = re.sub(pattern, replace, text, flags=re.ASCII | re.IGNORECASE)
    return text
