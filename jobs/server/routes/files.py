"""A repertoire as a download."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from fastapi import Response

Format = Literal["pgn", "json", "bin", "apkg", "html"]
FILE_RESPONSES: dict[int | str, dict[str, Any]] = {200: {"content": {"application/octet-stream": {}}}}


def attachment(format: Format, write: Callable[[Path], None]) -> Response:
    with TemporaryDirectory() as folder:
        write(path := Path(folder, f"repertoire.{format}"))
        headers = {"Content-Disposition": f'attachment; filename="{path.name}"'}
        return Response(path.read_bytes(), headers=headers, media_type="application/octet-stream")
