"""docker-compose.yml's own commands and settings, run as plain processes."""

import os
import re
import signal
from pathlib import Path

import pytest
import yaml

from benchmarks.cluster import TAXOFIT, eventually, free_port
from taxofit_app.client import ApiError, Client
from tests.service.conftest import require

SERVICES = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())["services"]


def test_only_the_api_is_published_and_no_secret_has_a_default():
    secrets = [
        value
        for service in SERVICES.values()
        for name, value in service.get("environment", {}).items()
        if re.search("PASSWORD|API_KEYS", name)
    ]

    assert [name for name, service in SERVICES.items() if "ports" in service] == ["api"]
    assert len(secrets) == 5
    assert all(re.fullmatch(r"\$\{\w+:\?.*\}", value) for value in secrets)


def test_its_commands_and_settings_run_a_job(cluster, toy_job):
    require("redis-server")
    require("postgres")
    port, redis, postgres = free_port(), cluster.redis(), cluster.postgres()
    local = {
        r"\$\{\w+:\?.*\}": "sesame",
        r"\$\{\w+:-\}": "",
        "redis:6379": f"127.0.0.1:{redis.port}",
        "postgres:5432/taxofit": f"127.0.0.1:{postgres.port}/postgres",
        r"^0\.0\.0\.0$": "127.0.0.1",
        "^8000$": str(port),
    }

    def localised(text):
        for pattern, replacement in local.items():
            text = re.sub(pattern, replacement, text)
        return text

    for name, listens_on in {"worker": None, "api": port}.items():
        environment = {key: localised(value) for key, value in SERVICES[name]["environment"].items()}
        environment = os.environ | environment | {"TAXOFIT_DATA_DIR": str(cluster.settings["data_dir"])}
        cluster.start(
            [*TAXOFIT, *map(localised, SERVICES[name]["command"])], listens_on, signal.SIGTERM, env=environment
        )
    client = Client(f"127.0.0.1:{port}", "sesame")
    eventually(lambda: client.call("GET", "/readyz"))

    assert client.wait(toy_job(client))["state"] == "succeeded"
    assert client.relation("hot", "cold")["relation"] == "antonym"
    with pytest.raises(ApiError, match="needs a valid key"):
        Client(f"127.0.0.1:{port}").similarity("hot", "cold")
