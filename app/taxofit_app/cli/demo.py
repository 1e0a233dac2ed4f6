"""`taxofit demo`: a real job through a real server, and what it changed."""

import os
import shlex
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from platformdirs import user_data_path
from typer import Option

from taxofit.choices import DEFAULT_ALIAS, SpaceName
from taxofit.errors import UnavailableError
from taxofit_app import DEFAULT_URL
from taxofit_app.cli.display import follow, print_scores, print_table

if TYPE_CHECKING:
    from taxofit_app.client import Client

_SOURCE = "hf:sentence-transformers/all-MiniLM-L6-v2"
_MENTIONS = "you charged me twice", "the shipment is a week overdue", "I dropped it and smashed the display"
_SERVICE_SETTINGS = "DATABASE_URL", "BROKER_URL", "API_KEYS", "READ_KEYS", "HF_MODELS"


@contextmanager
def _own_server(data_dir: Path) -> Iterator[Client]:
    """The demo must not touch the database, the broker or the models of a real service."""
    from taxofit_app.client import Client

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = os.environ | {f"TAXOFIT_{name}": "" for name in _SERVICE_SETTINGS}
    environment |= {"TAXOFIT_DATA_DIR": str(data_dir), "TAXOFIT_LOG_LEVEL": "warning", "TAXOFIT_DRAIN_SECONDS": "0"}
    command = [sys.executable, "-P", "-m", "taxofit_app", "serve", "--port", str(port)]
    with subprocess.Popen(command, env=environment) as server, Client(f"127.0.0.1:{port}") as client:
        try:
            while server.poll() is None:
                with suppress(UnavailableError):
                    client.call("GET", "/readyz")
                    break
                time.sleep(0.1)
            yield client
        finally:
            server.terminate()


def _before_and_after(client: Client) -> Iterator[list[Any]]:
    from taxofit.queries.entailment import verdict

    spaces: list[SpaceName] = ["original", "fitted"]
    for a, b in ("increase", "decrease"), ("increases", "decreases"), ("cheap", "inexpensive"):
        yield [f"{a} ~ {b}", *(f"{client.similarity(a, b, space=space)['similarity']:.2f}" for space in spaces)]
    for word in "increase", "hot":
        found = (client.neighbors(word, k=5, space=space, include_antonyms=True) for space in spaces)
        yield [f"nearest to {word}", *([near["word"] for near in each["results"]] for each in found)]
    for narrow, broad in ("tiger", "animal"), ("animal", "tiger"):
        verdicts = (client.entailment(narrow, broad, space=space) for space in spaces)
        yield [f"{narrow} entails {broad}", *map(verdict, verdicts)]
    for a, b, c in ("dog", "canine", "cat"), ("man", "king", "woman"):
        answers = client.analogy(a, b, c, k=3, space="original"), client.analogy(a, b, c, k=3)
        yield [f"{a} : {b} :: {c} : ?", *([result["word"] for result in each["results"]] for each in answers)]


def _sentences(client: Client) -> Iterator[list[Any]]:
    for other in "Sales will decrease.", "Sales are going to grow.":
        pairs = (client.encode(["Sales will increase.", other], space=space) for space in ("original", "fitted"))
        yield [other, *(f"{first @ second:.2f}" for first, second in pairs)]


def _links(client: Client) -> Iterator[list[Any]]:
    for text in _MENTIONS:
        best = client.link(text, k=1)["results"][:1]
        yield [text, *(f"{each['id']} {each['label']}" for each in best), *(f"{each['score']:.2f}" for each in best)]


def demo(
    data_dir: Annotated[Path, Option(help="The demo's own data folder.", show_default=False)] = user_data_path(
        "taxofit-demo"
    ),
    embeddings: Annotated[str, Option(help="A catalogue name, `hf:ORG/MODEL` or a file.")] = _SOURCE,
) -> None:
    """Start a server, fit a small transformer to WordNet and a toy ontology, and show what changed."""
    with _own_server(data_dir) as client:
        print(f"Fitting {embeddings} to WordNet and a toy ontology. The first run takes a few minutes.", flush=True)
        source = client.upload(embeddings)["source"] if Path(embeddings).is_file() else embeddings
        lexicons = ["wordnet", client.upload(Path(__file__).with_name("help-desk.obo"))["source"]]
        follow(client, client.submit(source, lexicons=lexicons, alias=DEFAULT_ALIAS)["id"])
        print()
        print_table(["question", "before", "after"], _before_and_after(client))
        print()
        print_table(["“Sales will increase.” and", "before", "after"], _sentences(client))
        print()
        print_table(["text", "concept", "score"], _links(client))
        print()
        print_scores(client.report())
    command = shlex.quote(str(Path(sys.executable).with_name("taxofit")))
    print("\nThis model adds up words. To tune the transformer itself (20 minutes on a recent CPU):\n")
    print(f"  {command} fit {_SOURCE} --method df-encoder --out tuned")
    print(f"\nTo keep serving this model, with its web page at {DEFAULT_URL}:\n")
    print(f"  TAXOFIT_DATA_DIR={shlex.quote(str(data_dir))} {command} serve\n")
