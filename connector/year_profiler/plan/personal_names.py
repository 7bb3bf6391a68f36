"""Telling from a column's name, or from a tag's, that it holds personal data.

The thing that a name stands for comes last in it. So `customer_email` and `phone_number_2` are personal, and
`email_count` and `phone_price` are not.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from year_profiler.names import words
from year_profiler.records.source import DATES, NUMBERS, TEXT, ColumnKind


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


PEOPLE = _set(
    "applicant assignee author borrower buyer candidate cardholder caregiver cashier child citizen client contact cust "
    "customer doctor donor driver emp employee father guardian guest holder inspector instructor lead manager member "
    "mother nurse officer owner parent passenger patient people person personnel physician player recipient referee "
    "rep resident rider salesperson sender spouse staff student subscriber supervisor teacher user victim voter worker"
)
_NO_PERSON_BY_NAME = _set("borrower child lead parent")
"""A `parent_name` is a category's more often than a mother's."""
_FILLERS = _set(
    "number no nr num nbr id code cd address addr line value text txt str raw clean full masked hash hashed "
    "encrypted last digits amount amt usd eur gbp local annual monthly hourly yearly gross net base home work personal "
    "private primary secondary billing shipping mobile cell old new current previous desc description source group "
    "category at birth c v"
)
_COUNTING = _set("is has count n avg average mean median")
_ANIMALS = _set("animal species breed genus pet")
_GOODS = _set("product item sku price brand")
_LONGEST_TERM = 4
_TAG_WORDS = _set("pii spii phi pci gdpr hipaa ccpa personal personaldata person sensitive privacy")
_DENIALS = _set("no non not none false public nonsensitive nonpii anonymous anonymized anonymised")


@dataclass(frozen=True)
class _Category:
    what: str
    terms: frozenset[str]
    """Each is some words, joined."""
    kinds: Collection[ColumnKind] | None = TEXT | NUMBERS
    of_animals_too: bool = False
    marks_people: bool = False
    """Whether a table with such a column has a row for each person."""


_NAME_PARTS = "first last given sur fore maiden nick f l"
_CATEGORIES = (
    _Category("e-mail addresses", _set("email emails emailaddress mailaddress courriel correo"), TEXT),
    _Category("phone numbers", _set(
        "phone phones telephone phonenumber phoneno cellphone mobilephone mobilenumber mobileno cellnumber faxnumber "
        "contactnumber contactno telno msisdn telefon telefonnummer telefono telefone"
    )),
    _Category("identity numbers", _set(
        "ssn socialsecurity socialsecuritynumber nationalid nationalinsurance nino nhsnumber taxid taxpayerid passport "
        "driverlicense driverslicense driverlicence driverslicence drivinglicence aadhaar aadhar cpf pesel "
        "medicalrecord mrn"
    ), marks_people=True),
    _Category("card or account numbers", _set(
        "cardnumber cardno cardnum cardnbr creditcard creditcardnumber debitcard ccnumber ccnum cvv cvc iban "
        "bankaccount"
    )),
    _Category("people's pay", _set(
        "salary salaries wage basepay grosspay netpay totalpay annualpay hourlypay overtimepay takehomepay payrate "
        "remuneration totalcompensation annualincome householdincome creditscore gehalt salaire salario sueldo"
    ), marks_people=True),
    _Category("dates of birth", _set(
        "dob dateofbirth birthdate birthday birthdt birthyear yearofbirth bornon geburtsdatum datedenaissance "
        "fechadenacimiento fechanacimiento"
    ), TEXT | DATES | {"integer"}, of_animals_too=True, marks_people=True),
    _Category("people's names", frozenset(f"{part}name" for part in _NAME_PARTS.split()) | _set(
        "namefirst namelast username vorname nachname prenom apellido"
    ), TEXT),
    _Category("postal addresses", _set("address addr streetaddress adresse anschrift direccion"), TEXT),
    _Category("network or device addresses", _set("ip ipaddress ipv imei macaddress")),
    _Category("people's sex or gender", _set("sex gender genderidentity geschlecht sexe sexo"), of_animals_too=True),
    _Category("people's origin, belief or health", _set(
        "race ethnicity ethnic ethnicorigin religion sexualorientation maritalstatus diagnosis medicalcondition "
        "disability disabilitystatus hivstatus bloodtype bloodgroup"
    ), None),
    _Category("secrets", _set("password passwd pwd passphrase secret apikey accesstoken privatekey"), TEXT),
)  # fmt: skip
_BY_TERM = {term: category for category in _CATEGORIES for term in category.terms}
_OF_PEOPLE_ONLY = {
    "people's names": (_set("name"), TEXT),
    "postal addresses": (_set("street streetname housenumber"), TEXT),
    "people's pay": (_set("pay income bonus compensation hourlyrate"), NUMBERS | TEXT),
    "people's origin, belief or health": (_set("nationality citizenship"), TEXT),
}
"""Whole names that are personal in a table of people, and not in one of products or trees."""
_GLUED = tuple(word for word in (*PEOPLE, *_FILLERS) if len(word) > 2)


class PersonalNames:
    """Judges the names of one table's columns, some of which are personal only beside the others."""

    def __init__(self, table: str, columns: Collection[str]) -> None:
        names = [_plain_words(column) for column in columns]
        subject = [word.removesuffix("s") for word in _plain_words(table.rpartition(".")[2])]
        is_of_people = not PEOPLE.difference(_NO_PERSON_BY_NAME).isdisjoint(subject[-1:])
        around = {word for name in (subject, *names) for word in name}
        self._is_of_animals = not is_of_people and not _ANIMALS.isdisjoint(around)
        found = (category for name in names for category in self._categories(name))
        has_marks = ["email"] in names or any(category.marks_people for category in found)
        self._is_of_people = is_of_people or (has_marks and _GOODS.isdisjoint(around))

    def what(self, column: str, kind: ColumnKind | None = None) -> str | None:
        """Give what the column holds, if that is personal. With no kind, any fits."""
        name = _plain_words(column)
        for category in self._categories(name):
            if kind is None or category.kinds is None or kind in category.kinds:
                return category.what
        if kind in (None, "text") and self._names_a_person(name):
            return "people's names"
        bare = "".join(word for word in name if len(word) > 1)  # as in c_name
        fitting = (what for what, (terms, kinds) in _OF_PEOPLE_ONLY.items() if bare in terms and kind in (None, *kinds))
        return next(fitting, None) if self._is_of_people else None

    def _categories(self, name: Sequence[str]) -> Iterator[_Category]:
        for before, term in _heads(name):
            # Warehouses glue words together, as in CUSTOMEREMAIL.
            unglued = (term.removeprefix(word) for word in _GLUED) if term.startswith(_GLUED) else ()
            category = _BY_TERM.get(term) or next((_BY_TERM[each] for each in unglued if each in _BY_TERM), None)
            if category and _COUNTING.isdisjoint(before) and not (category.of_animals_too and self._is_of_animals):
                yield category

    def _names_a_person(self, name: Sequence[str]) -> bool:
        """As `customer_name` and `full_name` do, and `product_full_name` doesn't."""
        for before, term in _heads(name):
            whose = term.removesuffix("name") if term.endswith("name") else None
            if whose in PEOPLE - _NO_PERSON_BY_NAME:
                return True
            if whose in ("full", "middle", "family", "legal", "preferred") and not self._is_of_animals:
                return all(word in PEOPLE or len(word) <= 2 for word in before)
        return False


def is_personal_tag(tag: str) -> bool:
    """Catalogs and warehouses each have their own, such as PersonalData.Personal and PRIVACY_CATEGORY.IDENTIFIER."""
    parts = [_plain_words(part) for part in tag.split(".")]
    if not _DENIALS.isdisjoint(parts[-1]):
        return False
    is_called_so = any(word in _TAG_WORDS for part in parts for word in part)
    return is_called_so or PersonalNames("", ()).what(" ".join(parts[-1])) is not None


def _heads(name: Sequence[str]) -> Iterator[tuple[Sequence[str], str]]:
    """Give each run of words that may be what the name stands for, joined, with the words before it."""
    for end in range(len(name), 0, -1):
        for start in range(max(0, end - _LONGEST_TERM), end):
            yield name[:start], "".join(name[start:end])
        if name[end - 1] not in _FILLERS | PEOPLE:
            return


def _plain_words(name: str) -> list[str]:
    """Without accents and numbers. `E-Mail` gives one word."""
    plain = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    return [word for word in words(re.sub(r"(?i)(?<![a-z])e[-_ ]?mail", "email", plain)) if not word.isdigit()]
