"""A UCI engine that says what a JSON file tells it to, and logs each position that it is given.

The file maps an EPD to lines of `[White's centipawns, UCI moves]`, and `"faults"` to what goes wrong on each search.
"""

import json
import os
import sys
import time
from pathlib import Path

script = Path(sys.argv[1])
said, log = json.loads(script.read_text()), script.with_suffix(".log")
is_loaded = False
for command in sys.stdin:
    if command.startswith("position"):
        epd = " ".join(command.split()[2:6]) or "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -"
    elif command.strip() == "uci":
        print("id name Scripted\noption name MultiPV type spin default 1 min 1 max 9\nuciok", flush=True)
    elif command.strip() == "isready":
        print("readyok", flush=True)
    elif command.strip() == "ucinewgame" and "load" in said.get("faults", []) and not is_loaded:
        time.sleep(1)
        is_loaded = True
    elif command.strip() == "quit":
        script.with_suffix(".quit").touch()
        break
    elif command.startswith("go"):
        with log.open("a") as file:
            print(epd, file=file)
        fault = dict(enumerate(said.get("faults", []), 1)).get(len(log.read_text().splitlines()))
        if fault == "die":
            os._exit(1)
        if fault == "hang":
            time.sleep(600)
        for rank, (cp, moves) in enumerate(said[epd], 1):
            print(f"info depth 9 multipv {rank} score cp {cp if ' w ' in epd else -cp} pv {moves}")
        print(f"info depth 10 multipv 1 score cp 9999 lowerbound pv {moves}\nbestmove {moves.split()[0]}", flush=True)
