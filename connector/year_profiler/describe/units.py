"""Units and currencies, which a model likes to supply where nothing names one."""

import re

from year_profiler.names import words
from year_profiler.records.source import NUMBERS, Column

# For each unit: how prose spells it, and the abbreviations that only a name would use.
_UNITS = {
    "dollars": (r"dollars?|usd|\$", "dlr"),
    "cents": (r"cents?|pence|pennies", ""),
    "euros": (r"euros?|eur|€", ""),
    "pounds": (r"pounds?|lbs?|gbp|sterling|£", ""),
    "a currency": (r"yen|yuan|rupees?|francs?|pesos?|jpy|cny|inr|chf|cad|aud|¥", ""),
    "percent": (r"per ?cent(?:age)?s?|%", "pct perc"),
    "basis points": (r"basis points?|bps", "bp"),
    "kilograms": (r"kilograms?|kilos?|kgs?", ""),
    "grams": (r"grams?", "g gr"),
    "milligrams": (r"milligrams?|mg", ""),
    "tons": (r"tons?|tonnes?", "t"),
    "ounces": (r"ounces?|oz", ""),
    "kilometres": (r"kilomet(?:er|re)s?|km|kph|kmh", ""),
    "metres": (r"met(?:er|re)s", "m meter metre"),
    "centimetres": (r"centimet(?:er|re)s?|cm", ""),
    "millimetres": (r"millimet(?:er|re)s?|mm(?![-/:])", ""),
    "miles": (r"miles?|mph|mpg", "mi"),
    "feet": (r"feet|ft|fpm", "foot sqft"),
    "inches": (r"inch(?:es)?", ""),
    "acres": (r"acres?|hectares?", "ha"),
    "knots": (r"knots?|kts", "kt kn"),
    "litres": (r"(?:milli)?lit(?:er|re)s?|ml|cc", "l"),
    "gallons": (r"gallons?|mpg", "gal"),
    "Celsius": (r"celsius|centigrade|° ?c", "c degc"),
    "Fahrenheit": (r"fahrenheit|° ?f", "f degf"),
    "kelvin": (r"kelvins?", "k"),
    "degrees": (r"degrees", "deg lat lon long lng latitude longitude angle celsius fahrenheit c f"),
    "a pressure": (r"millibars?|(?:hecto|kilo)?pascals?|hpa|kpa|psi|mbar|mmhg|atmospheres", "mb pa"),
    "watts": (r"(?:kilo|mega)?watts?|[km]wh?|horsepower|hp", "w"),
    "bytes": (r"(?:kilo|mega|giga|tera)?bytes?|[kmgt]b", ""),
    "a time zone": (r"utc|gmt|[ecmp][sd]t", ""),
    "thousands": (r"in thousands", "k thousand thousands"),
    "millions": (r"in [mb]illions", "m mm mn bn million millions"),
}
# These are ordinary words too, so they count only as "in days" or "number of days".
_DURATIONS = {
    "milliseconds": "ms millis msec",
    "seconds": "s sec secs",
    "minutes": "min mins fpm",
    "hours": "h hr hrs",
    "days": "d",
    "weeks": "wk wks",
    "months": "mo mos",
    "years": "yr yrs age",
}


def invented_unit(text: str, evidence: str, column: Column) -> str | None:
    """A unit that `text` states and `evidence` doesn't."""
    # A share of nulls or of distinct values isn't the column's unit.
    text = re.sub(r"[\d.]+ ?(?:%|percent)", "", text.lower())
    named = set(words(evidence))
    folded = f"{evidence.lower()} {' '.join(words(evidence))}"
    for unit, (spellings, abbreviations) in _UNITS.items():
        pattern = rf"(?<![a-z])(?:{spellings})(?![a-z])"
        if re.search(pattern, text) and not re.search(pattern, folded) and not named & set(abbreviations.split()):
            return unit
    for unit, abbreviations in _DURATIONS.items() if column.kind in NUMBERS else ():
        stated = re.search(rf"\b(?:in|number of) {unit}\b", text)
        if stated and unit[:-1] not in folded and not named & set(abbreviations.split()):
            return unit
    return None
