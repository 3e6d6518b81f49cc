"""System speech on macOS."""

import re
from pathlib import Path

from deskling.core.words import Language
from deskling.talk.voice.engine import Job, run

WORDS_A_MINUTE = 175


class Say:
    name = "say"

    def voice(self, language: Language, voiced: str) -> str:
        return language

    async def record(self, job: Job, wav: Path) -> None:
        options = ["-r", str(round(WORDS_A_MINUTE * job.speed)), "-o", str(wav)]
        # English keeps the user's own voice, since the first few in the list are jokes.
        if job.voice != "en":
            listed = await run(self.name, [self.name, "-v", "?"], b"")
            if found := re.search(rf"^(\S.*?) +{job.voice}_\w+ +#", listed, re.MULTILINE):
                options += ["-v", found[1]]
        formats = ["--file-format=WAVE", "--data-format=LEI16@22050"]
        await run(self.name, [self.name, *options, *formats], job.text.encode())
