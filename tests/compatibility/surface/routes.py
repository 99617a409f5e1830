"""The routes in /openapi.json, and the answers of those that no schema is enforced on."""

import json
import math
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import chess
import httpx

import jobs
from tests.compatibility.invented import board_after
from tests.compatibility.surface.facts import NUMBERS, REQUIRES, Surface

TEXT_LENGTHS = (0, 1, 8000)
REQUESTS = (
    ("/lichess", {"history": True}),
    ("/lichess", {"play": "e2e4"}),
    ("/player", {"player": "Student", "color": "black", "play": "e2e4"}),
    ("/player", {"player": "Student", "color": "black", "play": "e2e4", "modes": "rated"}),
    ("/masters", {}),
    ("/masters", {"play": "e2e4"}),
    ("/api/cloud-eval", {"fen": chess.STARTING_FEN}),
    ("/api/cloud-eval", {"fen": board_after("f3 e5 g4").fen()}),
    ("/api/reviews/insights", {"player": "Student"}),
    ("/api/reviews/games", {"player": "Student"}),
    ("/api/reviews/game", {"game": "lichess-stud0000"}),
    ("/api/reviews/game", {"game": "lichess-stud0004"}),
    ("/api/reviews/puzzles", {"player": "Student"}),
)


def describe(example):
    surface = Surface()
    with _serving(example) as started, httpx.Client(base_url=started["url"], trust_env=False, timeout=60) as client:
        surface.add_document("serve --json", started)
        surface.update(of_openapi(client.get("/openapi.json").raise_for_status().json()))
        for route, query in REQUESTS:
            surface.add_document(f"GET {route} gives", client.get(route, params=query).raise_for_status().json())
    return surface


@contextmanager
def _serving(example):
    command = [sys.executable, "-c", "from jobs.cli import main; main()", "serve", "--json", "--port", "0"]
    command += ["--no-engine", "--dataset", example.bench.root, "--masters", example.synthetic]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(jobs.__file__).parents[1]) as server:
        try:
            yield json.loads(server.stdout.readline())
        finally:
            server.kill()


def of_openapi(document):
    reader = _OpenApi(document["components"]["schemas"])
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            reader.add_operation(f"{method.upper()} {path}", operation)
    return reader.surface


class _OpenApi:
    def __init__(self, schemas):
        self.surface, self._schemas = Surface(), schemas

    def add_operation(self, route, operation):
        for parameter in operation.get("parameters", ()):
            name = f"{parameter['in']} {parameter['name']}"
            self._add_input(route, name, parameter["schema"], parameter.get("required"))
        body = operation.get("requestBody", {})
        if body.get("required"):
            self.surface[route].add(REQUIRES + "a body")
        for content in body.get("content", {}).values():
            for fields in self._forms(content["schema"]):
                for name, schema in fields.get("properties", {}).items():
                    self._add_input(route, f"body {name}", schema, name in fields.get("required", ()))
        for status, response in operation["responses"].items():
            self.surface[route].add(f"answers {status}")
            for media_type, content in response.get("content", {}).items():
                self.surface[route].add(f"answers {status} in {media_type}")
                self._add_output(f"{route} {status} ", content.get("schema", {}))

    def _add_input(self, route, name, schema, required):
        if required:
            self.surface[route].add(REQUIRES + name)
        self.surface[f"{route} {name}"] = {f"accepts {value}" for value in self._accepted(schema)}

    def _accepted(self, schema):
        for form in self._forms(schema):
            match form.get("type"):
                case _ if "enum" in form:
                    yield from form["enum"]
                case "integer" | "number":
                    yield from (number for number in NUMBERS if _allows(form, number))
                case "string":
                    least, most = form.get("minLength", 0), form.get("maxLength", math.inf)
                    yield from (f"text of length {length}" for length in TEXT_LENGTHS if least <= length <= most)
                case "array":
                    yield from (f"a list with {value}" for value in self._accepted(form["items"]))
                case kind:
                    yield kind

    def _add_output(self, subject, schema, within=()):
        """`within` holds the schemas around this one, so that a recursive schema ends."""
        for form in self._forms(schema):
            if form in within:
                continue
            inner = (*within, form)
            for name, field in form.get("properties", {}).items():
                kinds = {each.get("type") for each in self._forms(field)} - {"null"}
                self.surface[subject.strip()] |= {f"{name}: {kind}" for kind in kinds}
                self._add_output(f"{subject}.{name}", field, inner)
            if "items" in form:
                self._add_output(f"{subject}[]", form["items"], inner)

    def _forms(self, schema):
        """Lists the schema's alternatives, with references followed."""
        if "$ref" in schema:
            return self._forms(self._schemas[schema["$ref"].rpartition("/")[2]])
        if "anyOf" in schema:
            return [form for alternative in schema["anyOf"] for form in self._forms(alternative)]
        return [schema]


def _allows(schema, number):
    return (
        (schema["type"] == "number" or isinstance(number, int))
        and schema.get("minimum", -math.inf) <= number <= schema.get("maximum", math.inf)
        and schema.get("exclusiveMinimum", -math.inf) < number < schema.get("exclusiveMaximum", math.inf)
    )
