"""The kinds of sensitive data whose values have a shape, the more harmful first. `vocabularies` has the others.

Patterns for headers are matched against whole words, in lower-case ASCII with a space between them.
"""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from ingest.sensitivity import signs
from ingest.sensitivity.signs import Sign
from ingest.sensitivity.words import words_of_header

REMEMBERED_HEADERS = 10_000


@dataclass(frozen=True, kw_only=True, eq=False)
class SensitiveKind:
    """One kind of sensitive data, and how headers and values show it."""

    name: str
    """Its name in `COLUMN_KINDS`."""
    noun: str
    header: str
    """The pattern of the headers that name this kind."""
    plausible: str
    """The loose shape that is enough under such a header."""
    signs: tuple[Sign, ...] = ()
    share: float = 0.5
    """The share of the values that must show a sign, without such a header."""
    verb: str = "are"
    unless: str = ""
    """Headers under which such values are something else."""
    narrower_clue: str = ""
    """The `clue` of a kind whose signs have shapes that much harmless text has too."""
    fewest_clues: int = 0
    """The different clues that a run must hold, where sorting could bring harmless values together."""

    @property
    def clue(self) -> str:
        """The pattern of a value whose neighbours are worth a closer look."""
        return self.narrower_clue or "|".join(f"(?:{sign.shape})" for sign in self.signs)


@dataclass(frozen=True)
class Suggestion:
    """The kind of data that a column seems to hold, the level that suits it, and why."""

    kind: str
    level: str
    reason: str
    """The reason never quotes a cell, so it can be shown to those for whom the column is masked."""


ABOUT_SOMETHING = (
    "^(?:is|has|n|no of|number of)(?= )|count|type|status|verified|valid|confirmed|enabled|flag|opt ?(?:in|out)"
    "|consent|length|policy|format|provider|currency|frequency|(?:created|updated|changed|modified|sent)|at$"
)
"""Headers such as `email_verified`, which tell of a sensitive thing without holding it."""

_PEOPLE = (
    "customer|client|contact|employee|staff|patient|student|member|person|user|owner|manager|author|applicant|candidate"
    "|guest|passenger|driver|recipient|(?:card|account|policy) ?holder|beneficiary|tenant|doctor|teacher|spouse"
    "|parent|mother|father|child"
)
_THINGS = (
    "product|item|company|business|organi[sz]ation|brand|vendor|supplier|store|shop|city|town|county|country|state"
    "|region|place|station|street|school|hospital|team|file|host|project|model|font|hurricane|storm|ship|pet|dog|cat"
    "|room|venue|org|charity|establishment|ward name|(?:branch|site|course) name|^title$"
    "|(?:site|location|firm|agency)$"
)

KINDS = (
    SensitiveKind(
        name="secret",
        noun="secrets or keys",
        header="pass ?(?:word|wd|phrase|code)|pwd|passwort|kennwort|mot de passe|contrasena|senha|wachtwoord|secret"
        "|(?:api|access|private|secret|signing|encryption|licen[cs]e|ssh) ?key|credential|cv[vc]|^pin$"
        "|(?:api|access|auth|refresh|bearer|session|reset|oauth) ?token",
        plausible=r"^(?:[^ ]{6,}|[0-9]{3,5})$",
        unless="(?:id|name|date|expiry|expires|attempts|age|strength|santa)$",
        signs=signs.SECRET,
        share=0.05,
        verb="hold",
    ),
    SensitiveKind(
        name="card",
        noun="card numbers",
        header="(?:credit|debit|payment) ?card|^card ?(?:number|num|no|nr)?$|cc ?(?:number|num|no)|pan|kreditkarte\\w*",
        plausible=r"^[0-9](?:[ -]?[0-9]){12,18}$",
        signs=signs.CARD,
        share=0.2,
    ),
    SensitiveKind(
        name="national-id",
        noun="national ID numbers",
        header="ssn|social (?:security|insurance)|national (?:id|identity|insurance)|nino|ni (?:number|no)|passport|sin"
        "|nhs (?:number|no)|bsn|pesel|cpf|dni|nie|nir|curp|aadhaa?r|personn?ummer|cpr|hetu|codice fiscale|ahv|nric"
        "|fodselsnummer"
        "|steuer ?id|tax ?(?:payer )?id|sozialversicherungs\\w+|securite sociale|drivers? (?:s )?licen[cs]e|id card",
        plausible=r"^[A-Za-z]{0,6}[ -]?[0-9]{1,}[ .-]?[0-9A-Za-z][0-9A-Za-z .+/-]{4,19}$"
        r"|^[A-Z]{5}[0-9]{4}[A-Z]$",
        unless="date|expiry|expires|issued|tax$|wage|amount|contribution|^sin(?= [a-z]$| theta| angle)",
        signs=signs.NATIONAL_ID,
    ),
    SensitiveKind(
        name="iban",
        noun="bank account numbers",
        header="iban|bank ?account|kontonummer|bankverbindung",
        plausible=r"^(?:[A-Za-z]{2}[0-9]{2}[ A-Za-z0-9]{11,38}|[0-9][0-9 -]{6,25})$",
        unless="balance",
        signs=signs.IBAN,
        share=0.2,
    ),
    SensitiveKind(
        name="email",
        noun="email addresses",
        header="^(?:\\w+ )?e ?mail(?: ?address)?$|courriel|correo",
        plausible="@",
        signs=signs.EMAIL,
        verb="contain",  # The address may be part of a longer text or of a JSON object.
        share=0.05,
    ),
    SensitiveKind(
        name="ip-address",
        noun="IP addresses",
        header="ip|ipv|ip ?addr(?:ess)?|remote ?addr",
        plausible=r"^(?:[0-9]{1,3}(?:\.[0-9]{1,3}){3}|[0-9a-fA-F]*:[0-9a-fA-F]*:)",
        unless="version|firmware|build|release|(?:net|subnet )?mask|oid|section",
        signs=signs.IP_ADDRESS,
    ),
    SensitiveKind(
        name="phone",
        noun="phone numbers",
        header="(?:tele|cell|home|work)?phone(?:number|no)?|tel|mobile?|cell|fax|msisdn|whats ?app|telefo+n\\w*"
        "|rufnummer|handy\\w*|celular|movil|portable|contact (?:number|no)|caller",
        plausible=r"^[+(]{0,2}[0-9](?:[ ()./-]{0,3}[0-9]){6,14}(?: ?(?:x|ext\.?) ?[0-9]+)?$",
        unless="id$|imei|date|sales|revenue|price|users|visits|sessions|subscribers|bytes|lat|latitude|lon|longitude",
        signs=signs.PHONE,
        share=0.3,
    ),
    SensitiveKind(
        name="birth-date",
        noun="birth dates",
        header="dob|d o b|birth ?(?:date|day|dt)|date ?of ?birth|born|^birth$|geburts(?:datum|tag)|geboren|naissance"
        "|bdate|geb (?:datum|am)|nacimiento|nascimento|nascita|geboortedatum|fodelsedatum|urodzenia",
        plausible=r"[0-9]{1,4}[ ./-]+[0-9A-Za-z]+[ ./,-]+[0-9]{1,4}"
        r"|^[A-Za-z]+\.? [0-9]{1,2}[a-z]*,? [0-9]{4}|^[0-9]{8}$",
    ),
    SensitiveKind(
        name="salary",
        noun="salaries",
        header="salary|salaries|wage|(?:base|gross|net|annual|hourly|monthly|total|overtime|actual|basic|weekly|regular)"
        " (?:pay|comp|earning)|pay (?:rate|floor|ceiling)|take home pay|(?:manads|ars|brutto)lo?n"
        "|wynagrodzeni[ea]|remuneracao|retribuzione"
        "|^pay$|compensation|remuneration|(?:annual|monthly|household) income|\\w*gehalt"
        "|\\w*lohn|salaire|salario|sueldo|stipendio|salaris",
        plausible=r"^[^0-9]{0,4}[0-9][0-9 ,.'\u{a0}\u{202f}]*[^0-9]{0,9}$",
        unless="id|code|grade|band|date|year$|minimum|median|average|avg|mean|index|growth|(?:fett|alkohol|zucker)gehalt",
    ),
    SensitiveKind(
        name="street-address",
        noun="street addresses",
        header="address|addr|street|strasse|anschrift|adres(?:se?)?|residenza|direccion|domicilio|indirizzo|endereco",
        plausible=r"[0-9].* .*[A-Za-z]{2}|(?:[A-Za-z]{2}|[^ -~]).* .*[0-9]|[^ -~]{2}[0-9]",
        unless="e ?mail|ip|mac|web|url|wallet|memory",
        signs=signs.STREET,
        share=0.4,
    ),
    SensitiveKind(
        name="personal-name",
        noun="personal names",
        header="(?:first|last|given|family|middle|maiden|full|sur|fore|f|l) ?name|vorname|nachname|familienname|prenom"
        "|nom de famille|apellido|cognome|sobrenome|voornaam|achternaam|fornamn|efternamn|nazwisko"
        f"|(?:{_PEOPLE})(?: s)? name",
        plausible=r"^(?:[A-Za-z]|[^ -~])(?:[A-Za-z ,.'-]|[^ -~]){1,60}$",
        unless=_THINGS,
        signs=signs.PERSON,
        share=0.3,
        verb="look like",
        narrower_clue=signs.GIVEN_NAME,
        fewest_clues=8,
    ),
)


@lru_cache(REMEMBERED_HEADERS)
def kinds_named_by(header: str) -> tuple[SensitiveKind, ...]:
    """Return the kinds that a header names. `Customer Email` names one, and `email_verified` none."""
    words = _words(header)
    if tells_about(header):
        return ()
    return tuple(kind for kind in KINDS if _says(kind.header, words) and not _says(kind.unless, words))


@lru_cache(REMEMBERED_HEADERS)
def kinds_ruled_out_by(header: str) -> tuple[SensitiveKind, ...]:
    """Return the kinds that a header rules out, as `firmware` does IP addresses for values such as `10.2.0.1`."""
    words = _words(header)
    return tuple(kind for kind in KINDS if _says(kind.unless, words))


def tells_about(header: str) -> bool:
    """Tell whether a header only tells of a sensitive thing, as `email_verified` does."""
    return _says(ABOUT_SOMETHING, _words(header))


def _words(header: str) -> str:
    return " ".join(words_of_header(header))


def _says(pattern: str, words: str) -> bool:
    return bool(pattern and _compiled(pattern).search(words))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})s?\b")
