"""Coverage-guided fuzzing of the frame splitter: `python -m tests.fuzz_frames -max_total_time=600` (needs atheris).

Any bytes give text, a cut-off or an error that names the file; and spans give the text that one pass does.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["etl"]):
    from etl.model.errors import InputError
    from etl.sources.decompress import naming_source
    from etl.sources.frames import pzstd_frames
    from etl.sources.inputs import Input
    from etl.sources.pieces import Offset, Piece, Span
    from tests.games import games, pzstd


def read(pieces):
    text = bytearray()
    try:
        with naming_source("fuzzed"):
            for piece in pieces:
                for block in piece.text():
                    text += block
                    if len(text) > 1 << 24:
                        return None
    except EOFError, InputError:
        return None
    return text


def check(data):
    PATH.write_bytes(data)
    item = Input("fuzzed", PATH, size=len(data))
    whole = read([Piece(0, item, 0, 0)])
    with item.open() as file:
        frames = pzstd_frames(file) or ()
    offsets = tuple(Offset(start, block) for start in frames for block in (0, 1))[:-1]
    in_spans = read(Span(0, item, 0, 0, offsets[at:]) for at in range(len(offsets) - 1))
    assert not offsets or None in (whole, in_spans) or whole == in_spans


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        PATH, corpus = Path(folder, "input"), Path(folder, "corpus")
        corpus.mkdir()
        for size in 100, 400, 900:
            (corpus / str(size)).write_bytes(pzstd(games("1. e4 e5", times=9).encode(), size))
        atheris.Setup([*sys.argv, str(corpus)], check)
        atheris.Fuzz()
