"""Gemini CLI."""

from pathlib import Path

from deskling.agents.gemini import hooks, settings
from deskling.agents.gemini.log import GeminiRecords
from deskling.agents.protocol import Agent
from deskling.sites import Site


class Gemini(Agent):
    name = program = hooks.NAME
    title = settings.TITLE
    variables = ("GEMINI_CLI_HOME",)
    guarded = ("*/.gemini/settings.json", "*/.gemini/policies/*", "*/.gemini/trustedFolders.json")
    ear = staticmethod(hooks.GeminiEar)
    setup = staticmethod(settings.setup)
    trial = staticmethod(settings.trial)
    problems = staticmethod(settings.problems)
    records = staticmethod(GeminiRecords)

    def config_folder(self, site: Site) -> Path:
        return site.folder("GEMINI_CLI_HOME", site.user) / ".gemini"


AGENT = Gemini()
