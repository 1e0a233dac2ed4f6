"""What a user can state about a lexicon file, in place of a guess."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from taxofit.choices import LexiconFormatName
from taxofit.lexicon.rules import KNOWN, meaning_of

ROLES = "word", "other", "relation", "weight", "margin"


def _relation(name: str) -> str:
    if (meaning := meaning_of(name)) is None:
        raise ValueError(f"{name[:40]!r} is not a relation. Use {KNOWN}")
    return meaning.label


def _role(name: str) -> str:
    if name not in ROLES and meaning_of(name) is None:
        raise ValueError(f"a column is a {', '.join(ROLES)}, or has the word's {KNOWN}, and not {name[:40]!r}")
    return name if name in ROLES else _relation(name)


Name = Annotated[str, Field(min_length=1, max_length=255, pattern=r"^[^\x00]+$")]


class ReadAs(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: LexiconFormatName | None = None
    relation: Annotated[str, AfterValidator(_relation)] | None = Field(
        None, description="How its words are related, where its rows do not say."
    )
    encoding: Name | None = Field(None, description="Such as `utf-8` or `cp1251`.")
    columns: dict[Name, Annotated[str, AfterValidator(_role)]] | None = Field(
        None,
        max_length=1000,
        description="For a table, what each column holds, by its heading or its number from 1: `word`, `other`, "
        "`relation`, `weight`, `margin`, or a relation's name.",
    )
    member: Name | None = Field(None, description="The file to read in a zip, or the sheet in a workbook.")
    thesaurus: bool | None = Field(
        None, description="Whether it is a general thesaurus, whose pairs are weighed and not trusted."
    )
