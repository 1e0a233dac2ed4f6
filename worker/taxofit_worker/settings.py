"""The service's settings, on top of the library's."""

from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, SecretStr
from pydantic_settings import NoDecode

from taxofit.settings import GIB, MIB, Settings

_COMMAS = BeforeValidator(lambda value: value.replace(",", " ").split() if isinstance(value, str) else value)


class ServiceSettings(Settings):
    data_dir: Path = Field(default_factory=lambda: user_data_path("taxofit"))
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None
    import_dir: Path | None = None
    api_keys: Annotated[list[SecretStr], NoDecode, _COMMAS] = []
    read_keys: Annotated[list[SecretStr], NoDecode, _COMMAS] = []
    hf_models: Annotated[list[str], NoDecode, _COMMAS] = ["*"]
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    open_models: PositiveInt = 8
    heavy_threads: PositiveInt = 2

    max_upload_bytes: PositiveInt = 16 * GIB
    max_body_bytes: PositiveInt = 16 * MIB
    max_batch: PositiveInt = 10_000
    max_k: PositiveInt = 1000
    max_batch_results: PositiveInt = 200_000
    max_batch_numbers: PositiveInt = 8_000_000
    max_heavy_requests: PositiveInt = 32
    max_light_requests: PositiveInt = 512
    max_kept_jobs: PositiveInt = 10_000
    max_queued_jobs: PositiveInt = 1000
    max_job_seconds: PositiveFloat = 6 * 3600
    max_job_memory_bytes: PositiveInt | None = None
    max_attempts: PositiveInt = 3

    lease_seconds: PositiveFloat = 20
    drain_seconds: float = Field(20, ge=0)
    gpu_wait_seconds: PositiveFloat = 300

    @property
    def files_dir(self) -> Path:
        return self.data_dir.expanduser().absolute() / "files"

    @property
    def models_dir(self) -> Path:
        return self.files_dir.with_name("models")

    @property
    def locks_dir(self) -> Path:
        return self.files_dir.with_name("locks")
