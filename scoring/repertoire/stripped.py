"""Restores the `[%origin]` commands in a PGN of Tabiya's that has been through a Lichess study.

A study drops commands and unknown tags, and keeps `Annotator`. Tabiya's words come first in a comment, so they reach
as far as the last sentence that has one of its forms.
"""

import re

from scoring.output.synthetic import SYNTHETIC_REPERTOIRE
from scoring.repertoire.notes import ORIGIN, origin_command

ANNOTATOR = '[Annotator "Tabiya"]'
TRAINING = '[Training "'
TAG_OR_COMMENT = re.compile(r'\[\w+ "(?:[^"\\\r\n]|\\.)*"\]|\{(?P<comment>[^{}]*)\}')
GAMES = r"[\d,]+ (?:synthetic )?games?"
MOVE = r"[\w=+#-]+"
MERIT = (
    r"(?:[Tt]he engine's best|[Aa]s good as the engine's best|[Tt]he most played(?: sound move)?|[Tt]he best scoring)"
)
SENTENCE_FORMS = (
    r"From [\d,]+ (?:synthetic )?games?\b.*?(?:, strategy \w+|(?=\.(?:$| [A-Z])))",
    re.escape(SYNTHETIC_REPERTOIRE.removesuffix(".")),
    rf"(?:Only |\d+% of replies, |[\d,]+ of )?{GAMES}(?:, (?:White|Black) scores \d+% ± \d+)?",
    r"New|Engine move|Your own move|No eval is known|This repeats the position",
    r"It loses [\d.]+ pawns against the best",
    r"Transposes to (?:\d+\.+ ?[\w=+#-]+(?: [\w=+#-]+)? ?)+",
    r"(?:[^.]+ played|You met) this in \d+ of \d+ games",
    rf"You played {MOVE} in \d+ of your last \d+ games here(?:, but it (?:[^.]|\.\d)+)?",
    rf"{MERIT}(?:(?:,| and) {MERIT})*",
    r"In practice it is worth \S+ ± \S+ points on the usual choices(?:, and more by what follows)?",
    rf"Against the best reply(?:, {MOVE},)? it risks (?:nothing|[\d.]+ pawns(?:, and the engine prefers {MOVE})?)",
    rf"The engine thinks that the usual {MOVE} loses about [\d.]+ pawns",
    rf"(?:\d+%|\d+ of \d+) go wrong with {MOVE}, losing about [\d.]+ pawns",
    rf"Plans in {GAMES} (?:with these pawns|from here): .*?%\)",
    r"Model game\b.*? \((?:https://\S+|game \d+)\)",
)
"""The forms of the sentences of `scoring.repertoire.export.remarks`, without their final points."""
SENTENCE = re.compile(rf"(?:^|(?<=\. ))(?:{'|'.join(SENTENCE_FORMS)})\.(?= |$)")
MAX_REMARK_CHARACTERS = 3000


def restore_origins(text: str) -> str:
    """Return `text` with an origin in each of Tabiya's comments, if it is Tabiya's and has lost all of them."""
    if ANNOTATOR not in text or TRAINING in text or ORIGIN.search(text):
        return text
    return TAG_OR_COMMENT.sub(lambda match: _restore_comment(match[0], match["comment"]), text)


def _restore_comment(original: str, comment: str | None) -> str:
    text = " ".join((comment or "").split())
    sentences = list(SENTENCE.finditer(text[:MAX_REMARK_CHARACTERS]))
    if not sentences:
        return original
    sentence_texts = {sentence[0] for sentence in sentences}
    origin = "engine" if "Engine move." in sentence_texts else "own" if "Your own move." in sentence_texts else "games"
    return f"{{ {origin_command(origin, text[: sentences[-1].end()])} {text} }}"
