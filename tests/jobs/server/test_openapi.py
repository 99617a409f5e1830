import pytest
import schemathesis
from hypothesis import given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from explorer_local.notation.position import parse_position
from jobs.server.routes.shapes import PlayerAnswer
from scoring.settings import Engines
from tests.jobs.server.serving import serving

pytestmark = pytest.mark.heavy

EXAMPLES = 5
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


def schema_of(client):
    return schemathesis.openapi.from_dict(client.get("/openapi.json").json())


def test_full_answers_are_as_openapi_describes_them(client):
    schema = schema_of(client)
    queries = {
        "/lichess": {"history": "true"},
        "/masters": {"play": "d2d4,d7d5,c2c4,c7c6,c4d5"},
        "/api/cloud-eval": {"fen": parse_position(moves="e4 e5 Bc4 Nc6 Qh5 Nf6").fen(), "multiPv": 3},
    }
    for path, query in queries.items():
        assert (
            schema[path]["GET"].Case(query=query).call_and_validate(base_url=client.url, checks=CHECKS).status_code
            == 200
        )
    assert PlayerAnswer.model_validate_json(client.get("/player?player=anna&color=white").text, extra="forbid").moves


def test_schemathesis_finds_no_500_and_no_response_that_openapi_does_not_describe(club, masters):
    with serving(club.root, masters.root, engines=Engines(enabled=False)) as client:
        operations = [result.ok() for result in schema_of(client).get_all_operations()]
        assert {"/lichess", "/player", "/masters", "/api/cloud-eval"} < {operation.path for operation in operations}
        for operation in operations:

            @settings(max_examples=EXAMPLES)
            @given(operation.as_strategy())
            def check(case):
                case.call_and_validate(base_url=client.url, checks=CHECKS)

            check()
