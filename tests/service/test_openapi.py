import subprocess
import sys

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_generated_requests_meet_no_server_error_and_no_departure_from_the_document(served, tmp_path):
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{served.server.url}/openapi.json"]
    options = ["--seed", "1", "--max-examples", "15", "--checks", CHECKS, "--phases", "examples,coverage,fuzzing"]
    # Deleting the alias would leave the query routes nothing to answer from.
    result = subprocess.run(
        [*command, *options, "--exclude-operation-id", "remove_alias_aliases__name__delete"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )

    assert result.returncode == 0, result.stdout[-6000:]
