import os
import signal
import subprocess
import sys

import pytest

from tests.rig.hub import deskling
from tests.rig.tmux import Pane

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs sh and signals")
RUN = [sys.executable, "-m", "deskling", "run", "--"]


@pytest.mark.parametrize("up", [True, False], ids=["with a hub", "without"])
def test_input_output_arguments_and_the_exit_code_pass_through(up, request):
    hub = up and request.getfixturevalue("hub")
    script = 'cat; echo "$1" >&2; exit 3'
    done = deskling("run", "sh", "-c", script, "sh", "--title -- $x", input="in\n", check=False)
    assert (done.returncode, done.stdout, done.stderr) == (3, "in\n", "--title -- $x\n")
    assert not hub or hub.wait_for(state="error", unread=True, ended=True, prompt="sh", detail="exit code 3")


def test_it_is_working_and_then_done(hub):
    with subprocess.Popen([*RUN, "cat"], stdin=subprocess.PIPE):
        hub.wait_for(state="working", status="working", pose="working")
    hub.wait_for(state="done", unread=True, ended=True)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_reaches_the_command_and_ends_us_as_it_ended_it(hub, number):
    with subprocess.Popen([*RUN, "sh", "-c", "echo; exec sleep 60"], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(number)
    assert process.returncode == -number
    assert [s["detail"] for s in hub.sessions()] == (
        [] if number == signal.SIGINT else ["ended by signal 15"]
    )


def test_the_command_has_the_terminal_and_gets_one_interrupt_for_one_key(own_tmux, user_home):
    (user_home / "job.py").write_text(
        "import os, signal, time\n"
        "got = []\n"
        "signal.signal(signal.SIGINT, lambda *_: got.append(1))\n"
        "input(f'tty {os.isatty(0)}')\n"
        "print('got', len(got))\n"
    )
    pane = Pane(f"trap : INT; {' '.join(RUN)} {sys.executable} job.py; echo exit $?; sleep 600", user_home)
    pane.see("tty True")
    pane.press("C-c")
    pane.see("^C")
    pane.press("Enter")
    pane.see("got 1\nexit 0")


def test_a_command_that_is_missing_fails_as_in_a_shell():
    done = deskling("run", "--", "no-such-program", check=False)
    assert (done.returncode, done.stderr) == (127, "no-such-program: No such file or directory\n")


def test_a_script_tells_its_states(hub):
    for state, flags, shown in (
        ("working", ["--title", "Nightly", "--detail", "step 1"], {"prompt": "Nightly", "detail": "step 1"}),
        ("needs_you", ["--detail", "Insert disk 2"], {"prompt": "Nightly"}),
        ("working", [], {"detail": ""}),
        ("error", ["--detail", "disk full"], {"detail": "disk full", "unread": True}),
        ("done", [], {"unread": True}),
        ("idle", [], {"unread": False}),
    ):
        deskling("event", state, "--id", "backup", *flags)
        hub.wait_for(seconds=0, id="backup", agent="script", state=state, **shown)
        assert hub.requests() == []
    deskling("event", "ended", "--id", "backup")
    assert hub.sessions() == []
    status, body = hub.hook({"session_id": "a", "state": "asleep"}, route="script")
    assert status == 400 and "state" in body["error"]
