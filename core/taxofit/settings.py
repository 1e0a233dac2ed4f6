"""The library's settings, read from `TAXOFIT_*` environment variables."""

import os
from pathlib import Path
from typing import Annotated, Self

from platformdirs import user_cache_path
from pydantic import BeforeValidator, Field, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from taxofit.choices import Device
from taxofit.errors import InputError, explain

MIB, GIB = 2**20, 2**30
Folder = Annotated[Path, BeforeValidator(os.path.expanduser)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TAXOFIT_", env_ignore_empty=True)

    cache_dir: Folder = Field(default_factory=lambda: user_cache_path("taxofit"))
    resource_dir: Folder | None = None
    offline: bool = False
    device: Device = "auto"
    hf_use_token: bool = False

    max_words: PositiveInt = 10_000_000
    max_dimensions: PositiveInt = 4096
    max_line_bytes: PositiveInt = MIB
    max_unpacked_bytes: PositiveInt = 16 * GIB
    max_lexicon_bytes: PositiveInt = 512 * MIB
    max_constraints: PositiveInt = 20_000_000
    max_cache_bytes: PositiveInt = 10 * GIB
    max_depth: PositiveInt = 256

    @classmethod
    def read(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            problems = [
                {**problem, "loc": [f"TAXOFIT_{p}".upper() for p in problem["loc"][:1]]} for problem in error.errors()
            ]
            raise InputError(f"A setting is wrong. {explain(problems)}.") from None

    def device_for(self, wanted: Device) -> Device:
        """A job's own choice, or else this machine's."""
        return self.device if wanted == "auto" else wanted
