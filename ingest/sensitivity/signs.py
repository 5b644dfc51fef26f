"""Shapes of values that give a kind away whatever the header says."""

import importlib
import ipaddress
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from anyascii import anyascii

from ingest.sensitivity.given_names import ALL_GIVEN_NAMES, GIVEN_NAMES, NOT_OF_PEOPLE, TITLES

_PRIVATE_NETWORK = 10
_HIGHEST_LIKELY_VERSION = 20


@dataclass(frozen=True, eq=False)
class Sign:
    """A shape of value that shows a kind of sensitive data, such as `123-45-6789` for a national ID number."""

    shape: str
    check: Callable[[str], bool] | None = None
    """A closer test, such as a check digit. It is slower, so it is tried only on some values that have the shape."""
    passing: float = 0.7
    """The share of those values that must pass the check."""
    fewest: int = 1
    """The distinct values that it takes to rule out chance."""


def _valid(module: str, **options: Any) -> Callable[[str], bool]:
    return lambda value: bool(importlib.import_module(f"stdnum.{module}").is_valid(value, **options))


def _is_card(value: str) -> bool:
    return _valid("luhn")(value.replace(" ", "").replace("-", ""))


def _is_phone(value: str) -> bool:
    import phonenumbers

    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(value, "US"))
    except phonenumbers.NumberParseException:
        return False


def _is_ip(value: str) -> bool:
    """Tell whether a value is an IP address. One that starts as low as `1.2.0.4` is taken for a version number."""
    try:
        address = ipaddress.ip_address(value)
    except ValueError:
        return False
    return address.version == 6 or address.packed[0] == _PRIVATE_NETWORK or address.packed[0] > _HIGHEST_LIKELY_VERSION


def _has_given_name(value: str) -> bool:
    """Tell whether a value starts with a given name or a title, as `Anna Berg` does, or has one as in `Berg, Anna`."""
    words = anyascii(value).lower().rpartition(",")[2].replace("-", " ").replace(".", " ").split()
    has_title = len(words) > 1 and words[0] in TITLES
    # Two words may be a person's even so, as `Anna Park` is.
    is_named_after = len(words) > 2 and not NOT_OF_PEOPLE.isdisjoint(words)
    return has_title or (bool(words) and words[0] in ALL_GIVEN_NAMES and not is_named_after)


# Not logo@2x.png, git@host:repo or scheme://user@host.
EMAIL = (
    Sign(
        r"""(?:^|[ <("':;,\n])[^ @<>/:"]+@[^ @<>/:"0-9][^ @<>/:"]*\.[A-Za-z]{2,}\.?(?:$|[ >)"';,\n])"""
        r"|^[^ @/:]+@[0-9]+\.[a-z]{2,3}$"
    ),
)
PHONE = (
    Sign(r"^\(?\+[1-9][0-9 ()./-]{7,19}$", _is_phone, passing=0.5),
    Sign(r"^(?:1[ .-])?\([2-9][0-9]{2}\) ?[0-9]{3}[ .-][0-9]{4}$"),
    Sign(r"^(?:1[.-])?[2-9][0-9]{2}[.-][0-9]{3}[.-][0-9]{4}$", _is_phone, fewest=3),
)
CARD = (
    Sign(r"^(?:(?:4[0-9]|5[1-5]|2[2-7]|6[025]|35)(?:[ -]?[0-9]){14}|3[47](?:[ -]?[0-9]){13})$", _is_card, fewest=3),
)
IBAN = (Sign(r"^[A-Za-z]{2}[0-9]{2}[ A-Za-z0-9]{11,38}$", _valid("iban", check_country=False), passing=0.5),)
NATIONAL_ID = (
    Sign(r"^[0-9]{3}-[0-9]{2}-[0-9]{4}$", _valid("us.ssn")),
    Sign(r"^[A-CEGHJ-PR-TW-Z]{2} ?[0-9]{2} ?[0-9]{2} ?[0-9]{2} ?[A-D]$"),  # The United Kingdom's has no check digit.
    Sign(r"^[0-9]{3}\.[0-9]{3}\.[0-9]{3}-[0-9]{2}$", _valid("br.cpf")),
    Sign(r"^756\.[0-9]{4}\.[0-9]{4}\.[0-9]{2}$", _valid("ch.ssn")),
    Sign(r"^[1-8][0-9]{5}(?:19|20)[0-9]{9}[0-9Xx]$", _valid("cn.ric"), fewest=3),
    Sign(r"^[0-9XYZ][0-9]{7}-?[A-Z]$", _valid("es.nif"), fewest=2),
    Sign(r"^[0-3][0-9][01][0-9]{3}[-+A][0-9]{3}[0-9A-Y]$", _valid("fi.hetu"), fewest=2),
    Sign(r"^[12] ?[0-9]{2} ?[01](?: ?[0-9AB]){11}$", _valid("fr.nir"), fewest=2),
    Sign(r"^[2-9][0-9]{3} [0-9]{4} [0-9]{4}$", _valid("in_.aadhaar"), fewest=3),
    Sign(r"^[A-Z]{6}[0-9]{2}[A-Z][0-9]{2}[A-Z][0-9]{3}[A-Z]$", _valid("it.codicefiscale")),
    Sign(r"^[A-Z]{4}[0-9]{6}[HM][A-Z]{5}[0-9A-Z][0-9]$", _valid("mx.curp")),
    Sign(r"^[0-9]{2}[0-3][0-9][0-3][0-9]{6}$", _valid("pl.pesel"), fewest=3),
    Sign(r"^(?:19|20)?[0-9]{2}[01][0-9]{3}[-+][0-9]{4}$", _valid("se.personnummer"), fewest=3),
)
IP_ADDRESS = (Sign(r"^(?:[0-9]{1,3}(?:\.[0-9]{1,3}){3}|[0-9a-fA-F]{4}(?::[0-9a-fA-F]{0,4}){2,7})$", _is_ip),)
# Two to four capitalised words. [^ -~] stands for any letter beyond ASCII, and is far quicker to compile than \p{L}.
_NAME_WORD = r"(?:[A-Z]|[^ -~])(?:[A-Za-z'.-]|[^ -~])*"
PERSON = (
    Sign(rf"^{_NAME_WORD},?(?: (?:[a-z]{{2,3}} )*{_NAME_WORD}){{1,3}}$", _has_given_name, passing=0.35, fewest=2),
    Sign(rf"^{_NAME_WORD}$", _has_given_name, passing=0.5, fewest=3),
)
GIVEN_NAME = rf"(?:^|, )(?i-u:{'|'.join(sorted(GIVEN_NAMES))})(?:$|[ -])"
_STREET_AFTER = (
    "st|street|ave|avenue|rd|road|blvd|boulevard|ln|lane|dr|drive|ct|court|way|pl|place"
    "|terrace|close|crescent|pkwy|parkway|hwy|highway"
)
_STREET_BEFORE = "rue|avenue|boulevard|chemin|calle|avenida|carrera|rua|via|viale|piazza|ul"
_STREET_ENDING = "stra(?:ß|ss)e|str\\.|weg|gasse|platz|allee|straat|laan|gracht|gatan|vägen|vej|gade|veien|katu"
STREET = (
    Sign(
        rf"(?i)(?:^|, )[0-9]{{1,6}}[a-z]?,? (?:[^ ,]+ ){{1,4}}(?:{_STREET_AFTER})(?:$|[ ,.\n])"
        rf"|^[0-9]{{1,4}},? (?:{_STREET_BEFORE}) |^(?:{_STREET_BEFORE})\.? [^0-9]{{3,40}}[0-9]"
        rf"|(?:{_STREET_ENDING}) [0-9]"
    ),
)
SECRET = (
    Sign(
        r"-----BEGIN [A-Z ]*PRIVATE KEY|(?:AKIA|ASIA)[0-9A-Z]{16}|gh[pousr]_[0-9A-Za-z]{30}|github_pat_|glpat-"
        r"|xox[abpr]-[0-9]|[sr]k_(?:live|test)_[0-9A-Za-z]{10}|^sk-[0-9A-Za-z_-]{20}|AIza[0-9A-Za-z_-]{35}"
        r"|eyJ[0-9A-Za-z_-]{10,}\.eyJ|^\$(?:2[aby]|argon2i?d?|[56])\$|^pbkdf2[_:]sha|://[^ /:@]+:[^ /@]+@"
    ),
)
