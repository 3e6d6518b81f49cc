"""Claude Code."""

from deskling.agents.claude import account, hooks, plugin, status_line
from deskling.agents.claude.records import ClaudeRecords
from deskling.agents.protocol import Agent


class Claude:
    name = hooks.NAME
    title = "Claude Code"
    hear = staticmethod(hooks.hear)
    installed = staticmethod(plugin.installed)
    config_folder = staticmethod(plugin.config_folder)
    account = staticmethod(account.account)
    own_folder = staticmethod(plugin.own_folder)
    setup = staticmethod(plugin.setup)
    hook_config = staticmethod(plugin.hook_config)
    status_line = staticmethod(status_line.edit)
    trial = staticmethod(plugin.trial)
    problems = staticmethod(plugin.problems)
    records = staticmethod(ClaudeRecords)


AGENT: Agent = Claude()
