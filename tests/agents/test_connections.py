import pytest

from deskling import agents
from deskling.agents import connections
from deskling.errors import DesklingError
from deskling.home import Home
from deskling.sites import here

AGENT = agents.find("opencode")


def test_a_newer_record_of_another_shape_is_not_taken_for_a_damaged_one(user_home):
    site = here(Home.find())
    site.disk.write(site.home.connections, b'{"version": 2, "connections": {}}')
    with pytest.raises(DesklingError, match="newer Deskling"):
        connections.load(site)


def test_files_that_a_newer_version_installed_are_neither_replaced_nor_removed(user_home):
    site = here(Home.find())
    folder = AGENT.config_folder(site)
    site.disk.write(AGENT.own_folder(folder) / connections.MARK, b'{"version": 2, "files": ["deskling.js"]}')
    with pytest.raises(DesklingError, match="newer Deskling"):
        connections.connecting(site, AGENT, folder, approvals=False)
    with pytest.raises(DesklingError, match="newer Deskling"):
        connections.disconnecting(site, AGENT)
