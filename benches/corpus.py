"""Real code and prose to build stores from. Python's own library is always at hand."""

import random
import sysconfig
from pathlib import Path

COMMON_WORDS = "file error test value return"


class Corpus:
    def __init__(self) -> None:
        top = Path(sysconfig.get_path("stdlib"))
        paths = (path for path in sorted(top.rglob("*.py")) if "site-packages" not in path.parts)
        texts = (
            (path.relative_to(top).as_posix(), path.read_text(errors="replace")) for path in paths
        )
        self.files = [(path, text.splitlines()) for path, text in texts if len(text) > 2000]
        lines = (line.strip() for _, lines in self.files for line in lines)
        comments = (line.lstrip("# ") for line in lines if line.startswith("# ") and len(line) > 30)
        # What looks like a credential would be refused.
        self.prose = [
            line
            for line in comments
            if line.isprintable() and "passw" not in line and "://" not in line
        ]
        self.chance = random.Random(1)

    def passage(self, most_lines: int) -> str:
        start = self.chance.randrange(len(self.prose))
        return " ".join(self.prose[start : start + self.chance.randint(1, most_lines)])

    def note(self) -> str:
        """About 600 characters, the median of real notes."""
        return " ".join(self.chance.choices(self.prose, k=11))
