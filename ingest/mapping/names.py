"""How alike two columns' names are, word by word.

Letter by letter, `Apr 2026` is much like `Jan 2026`, and `billing_city` like `shipping_city`. But names that differ in
just such a word are those of neighbouring columns, and never two names for one.
"""

import calendar
import re
from difflib import SequenceMatcher
from enum import Enum
from functools import cache, lru_cache

from anyascii import anyascii

from ingest.column_types.languages import language

_SYNONYMS = (
    "id no nr num number ref reference code key nummer numero",
    "customer client cust kunde cliente klant",
    "supplier vendor lieferant fournisseur proveedor",
    "product item article artikel produit producto",
    "quantity qty units pieces menge anzahl quantite cantidad aantal",
    "amount amt total sum betrag summe montant importe bedrag",
    "price preis prix precio prijs",
    "date day datum fecha jour",
    "name nom nombre naam",
    "city town ort stadt ville ciudad plaats",
    "country land pays pais",
    "postcode zip zipcode postalcode plz",
    "phone telephone tel telefon telefono",
    "email mail courriel correo",
    "shop store branch outlet filiale magasin tienda",
    "note notes comment comments remark remarks",
    "order bestellung commande pedido",
    "invoice rechnung facture factura",
    "surname lastname nachname",
    "forename firstname vorname prenom",
)
"""The first word of each line stands for the others."""
_CONTRASTS = (
    "start,begin,from,opened,opening end,to,until,finish,closed,closing",
    "min,minimum,low,lowest max,maximum,high,highest avg,average,mean median",
    "first,forename,given middle second third last,surname,family",
    "billing,bill shipping,ship,delivery",
    "home work,office mobile fax",
    "net,netto,excl gross,brutto,incl tax,vat",
    "debit credit",
    "budget,planned,target actual forecast",
    "old,previous,prior new,current next",
    "created updated,modified deleted",
    "lat,latitude lon,lng,long,longitude",
    "width height length depth",
    "origin,departure,pickup destination,arrival,dropoff",
    "buy,bought,buyer sell,sold,seller",
    "sender recipient",
    "male,men female,women",
    "eur usd gbp chf jpy cents pct,percent",
    "kg g lb,lbs km mi,miles cm mm",
    "mon,monday tue,tuesday wed,wednesday thu,thursday fri,friday sat,saturday sun,sunday",
)
"""Spaces part the words that exclude each other, and commas those that mean the same."""
_MONTH_LANGUAGES = ("de", "fr", "es", "it", "pt", "nl")
_FILLERS = frozenset({"of", "the", "in", "de", "du", "der"})
_KINDS = frozenset({"id", "date", "name"})
"""These say what kind of value a column holds, and not whose it is."""
_YEARS = range(1900, 2100)
_ABBREVIATION = range(3, 5)
_MISSPELT = 0.85
_LONGEST_NAME = 200

_MEANING = {word: line.split()[0] for line in _SYNONYMS for word in line.split()}
_SIDE = {
    word: (group, side)
    for group, line in enumerate(_CONTRASTS)
    for side, same in enumerate(line.split())
    for word in same.split(",")
}


class Names(Enum):
    """How two names stand to each other."""

    SAME = "`Cust No` and `customer_id`"
    PART = "`city name` and `city`"
    KIND = "`date` and `order_date`"
    UNRELATED = "`Plaza` and `city`"
    VARIANTS = "`order_date` and `purchase_date`, which may be one column or two"
    NEIGHBOURS = "`Apr 2026` and `Jan 2026`, which are two columns"


def compare_names(one: str, other: str) -> Names:
    """Tell how two names stand to each other."""
    ours, theirs = words_of(one), words_of(other)
    if _are_neighbours(ours, theirs):
        return Names.NEIGHBOURS
    if ours and _joined(one) == _joined(other):
        return Names.SAME
    left, shared = list(theirs), []
    for word in ours:
        if (same := next((each for each in left if _mean_the_same(word, each)), None)) is not None:
            left.remove(same)
            shared.append(word)
    if not shared:
        return Names.UNRELATED
    if left and len(shared) < len(ours):
        return Names.VARIANTS
    if not left and len(shared) == len(ours):
        return Names.SAME
    if _numbers(ours) != _numbers(theirs):  # `address` is not `address_2`.
        return Names.NEIGHBOURS
    return Names.KIND if _KINDS.issuperset(shared) else Names.PART


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """Return a name's words, each as the one that stands for its meaning: `customer` and `id` for `CustNo`."""
    words = map(str.lower, re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+", _plain(name)))
    return tuple(
        str(int(word)) if word.isdigit() else _months().get(word) or _MEANING.get(word, word)
        for word in words
        if word not in _FILLERS
    )


def _plain(name: str) -> str:
    return anyascii(name[:_LONGEST_NAME].replace("#", " no ").replace("%", " pct "))


def _joined(name: str) -> str:
    """Return a name as one word, so that `Post code` is `postcode` and `zip`."""
    joined = re.sub("[^a-z0-9]", "", _plain(name).lower())
    return _MEANING.get(joined, joined)


@cache
def _months() -> dict[str, str]:
    """Return a word such as `month 4` for each name of a month. Other languages' short forms are English words."""
    names = {
        name: n for code in _MONTH_LANGUAGES for name, n in language(code).months.items() if len(name) > len("ago")
    }
    names |= {each[n].lower(): n for each in (calendar.month_name, calendar.month_abbr) for n in range(1, 13)}
    return {name: f"month {number}" for name, number in names.items()}


def _numbers(words: tuple[str, ...]) -> list[str]:
    """Return the numbers and the months among the words."""
    return [word for word in words if word[-1].isdigit()]


def _are_neighbours(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    """Tell whether the names have other numbers, other periods, or words that exclude each other."""
    numbers = _numbers(ours), _numbers(theirs)
    has_period = any(not word.isdigit() or int(word) in _YEARS for each in numbers for word in each)
    if (all(numbers) or has_period) and _in_order(numbers[0]) != _in_order(numbers[1]):
        return True
    sides = [{_SIDE[word] for word in words if word in _SIDE} for words in (ours, theirs)]
    return any(one[0] == other[0] for one in sides[0] - sides[1] for other in sides[1] - sides[0])


def _in_order(numbers: list[str]) -> list[str]:
    """Put the month first, so that `2026 Jan` is `Jan 2026`, while `1.2` is still not `2.1`."""
    return sorted(numbers, key=str.isdigit)


def _mean_the_same(one: str, other: str) -> bool:
    """Tell whether two words are one but for a plural, an abbreviation such as `dept` or `mgr`, or a slip."""
    short, long = sorted((one, other), key=len)
    if short == long or (short in _SIDE and _SIDE[short] == _SIDE.get(long)):
        return True
    if short[0] != long[0] or short[-1].isdigit():
        return False
    if len(short) in _ABBREVIATION:
        pattern = short if re.search("[aeiou]", short[2:]) else ".*".join(short)
        return bool(re.match(pattern, long))
    return len(short) > _ABBREVIATION.start and SequenceMatcher(None, short, long).ratio() >= _MISSPELT
