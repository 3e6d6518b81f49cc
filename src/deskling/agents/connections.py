"""Connecting and disconnecting agents, and the record of which are connected."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from deskling import edits
from deskling.agents.hook_line import install_relay
from deskling.agents.protocol import Agent, Setup
from deskling.errors import DesklingError
from deskling.home import Home, write_atomically

VERSION = 1
MARK = ".deskling"  # lists the files that we wrote, so that only those are ever removed


class Connection(Struct, frozen=True):
    agent: str
    config_folder: str
    made: tuple[str, ...] = ()  # folders above ours that did not exist before, innermost first


class Record(Struct, frozen=True):
    version: int = VERSION
    connections: tuple[Connection, ...] = ()
    declined: tuple[str, ...] = ()  # agents that the user was asked about and did not want


class Mark(Struct, frozen=True):
    version: int
    files: tuple[str, ...]


def load(home: Home) -> Record:
    try:
        record = msgspec.json.decode(home.connections.read_bytes(), type=Record)
    except FileNotFoundError:
        return Record()
    except (OSError, msgspec.DecodeError) as error:
        problem = f"{home.connections} can't be read ({error}). Delete it and run `deskling connect`."
        raise DesklingError(problem) from error
    if record.version > VERSION:
        raise DesklingError(f"{home.connections} is from a newer Deskling. Upgrade this one.")
    return record


def _save(home: Home, record: Record) -> None:
    home.prepare()
    write_atomically(home.connections, msgspec.json.format(msgspec.json.encode(record)))


def decline(home: Home, agent: Agent) -> None:
    record = load(home)
    _save(home, replace(record, declined=tuple(sorted({*record.declined, agent.name}))))


def of(home: Home, agent: Agent) -> list[Connection]:
    return [connection for connection in load(home).connections if connection.agent == agent.name]


def _wanted(setup: Setup) -> dict[Path, bytes]:
    mark = msgspec.json.encode(Mark(VERSION, tuple(setup.files)))
    return {setup.folder / MARK: mark} | {
        setup.folder / name: text.encode() for name, text in setup.files.items()
    }


def _written(folder: Path) -> list[Path]:
    try:
        mark = msgspec.json.decode((folder / MARK).read_bytes(), type=Mark)
    except (OSError, msgspec.DecodeError):
        return []
    paths = [folder / name for name in (*mark.files, MARK)]
    return [path for path in paths if path.exists() and path.resolve().is_relative_to(folder.resolve())]


def changes(setup: Setup) -> dict[Path, bytes | None]:
    """The files that connecting would write, or remove (None)."""
    wanted, written = _wanted(setup), _written(setup.folder)
    if foreign := [path for path in wanted if path.exists() and path not in written]:
        raise DesklingError(f"{foreign[0]} exists and is not Deskling's. Move it away and connect again.")
    stale: dict[Path, bytes | None] = {path: None for path in written if path not in wanted}
    return stale | {
        path: data for path, data in wanted.items() if not path.exists() or path.read_bytes() != data
    }


def connect(home: Home, agent: Agent, config_folder: Path, setup: Setup) -> None:
    record = load(home)
    install_relay(home)
    if all((c.agent, c.config_folder) != (agent.name, str(config_folder)) for c in record.connections):
        made = tuple(str(folder) for folder in setup.folder.parents if not folder.exists())
        connections = (*record.connections, Connection(agent.name, str(config_folder), made))
        declined = tuple(name for name in record.declined if name != agent.name)
        _save(home, replace(record, connections=connections, declined=declined))
    for path, data in changes(setup).items():
        if data is None:
            path.unlink()
        else:
            write_atomically(path, data)


def removals(home: Home, agent: Agent) -> list[Path]:
    """The files that disconnecting would remove. The present folder counts even if our record is lost."""
    folders = {Path(c.config_folder) for c in of(home, agent)} | {agent.config_folder()}
    return [path for folder in sorted(folders) for path in _written(agent.own_folder(folder))]


def status_lines(home: Home, agent: Agent) -> list[edits.Edit]:
    """Those that are installed."""
    folders = {Path(c.config_folder) for c in of(home, agent)} | {agent.config_folder()}
    possible = (agent.status_line(home, folder) for folder in sorted(folders))
    return [edit for edit in possible if edits.backup_of(home, edit.path).exists()]


def disconnect(home: Home, agent: Agent) -> None:
    for edit in status_lines(home, agent):
        edits.drop(home, edit)
    record, mine = load(home), of(home, agent)
    own = [agent.own_folder(Path(c.config_folder)) for c in mine] + [agent.own_folder(agent.config_folder())]
    emptied = {Path(folder) for connection in mine for folder in connection.made}
    for path in removals(home, agent):
        path.unlink()
        emptied |= {folder for folder in path.parents if any(folder.is_relative_to(ours) for ours in own)}
    for folder in sorted(emptied, reverse=True):
        with suppress(OSError):  # the user has since put something there
            folder.rmdir()
    _save(home, replace(record, connections=tuple(c for c in record.connections if c not in mine)))
    decline(home, agent)
