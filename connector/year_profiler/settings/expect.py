"""A table's own rules."""

from typing import Annotated

from pydantic import AfterValidator, Field, model_validator

from year_profiler.settings.base import Name, Names, Section


def _predicate(text: str) -> str:
    from year_profiler.settings.predicates import parse_predicate  # sqlglot is slow to import

    parse_predicate(text)
    return text


class Reference(Section):
    columns: Names = Field(min_length=1, description="The key's columns in this table.")
    table: Name = Field(description="The parent table, in the same source.")
    to: Names | None = Field(None, description="The parent's columns. Unset: those of the same names.")

    @model_validator(mode="after")
    def _as_many(self) -> "Reference":
        if self.to is not None and len(self.to) != len(self.columns):
            raise ValueError("should have as many columns under `to` as under `columns`")
        return self


class Expect(Section):
    name: Name = Field(description="Its name in findings.")
    holds: Annotated[str, AfterValidator(_predicate)] | None = Field(None, description="A condition on each row.")
    references: Reference | None = Field(None, description="A key, in place of `holds`.")

    @model_validator(mode="after")
    def _one_rule(self) -> "Expect":
        if (self.holds is None) == (self.references is None):
            raise ValueError("should have either holds or references")
        return self


def named_apart(rules: tuple[Expect, ...]) -> tuple[Expect, ...]:
    if len({each.name for each in rules}) < len(rules):
        raise ValueError("should give each rule a name of its own")
    return rules
