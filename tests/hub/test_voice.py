"""`POST /v1/voice`, with real espeak-ng."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from tests.rig.hub import Hub
from tests.rig.needs import need, until
from tests.rig.sound import hear


@pytest.fixture(autouse=True)
def espeak():
    need("espeak-ng")


def ask(hub, text="All of the tests have passed.", **fields):
    with closing(hub.open("POST", "/v1/voice", {"text": text, **fields})) as connection:
        reply = connection.getresponse()
        return reply.status, reply.read()


def notices(hub):
    with hub.stream() as stream:
        return " ".join(json.loads(stream.recv())["outline"]["notices"])


def test_it_is_silent_until_switched_on_then_speaks_in_persona_and_mood(hub):
    assert ask(hub) == (204, b"")
    hub.configure(voice="system", persona="indigo")
    low = hear(ask(hub)[1])
    hub.configure(persona="snow")
    high, sleepy = hear(ask(hub)[1]), hear(ask(hub, mood="sleep")[1])
    assert high.hertz / low.hertz == pytest.approx(1.35 / 0.8, rel=0.1) and sleepy.seconds > high.seconds
    assert not psutil.Process(hub.process.pid).children()
    assert not (hub.home.cache / "speech").exists()  # as for a chat reply, since none had an id


def test_thoughts_and_quiet_times_are_not_voiced(hub):
    hub.configure(voice="system")
    assert ask(hub, mood="aside")[0] == ask(hub, "🎉")[0] == 204
    for key, quiet, usual in (("do_not_disturb", True, False), ("volume", 0, 80)):
        hub.configure(**{key: quiet})
        assert ask(hub)[0] == 204
        hub.configure(**{key: usual})
        assert ask(hub)[0] == 200
    statuses = set()
    for hours in ("00:00-12:00", "12:00-00:00"):
        hub.configure(quiet_hours=hours)
        statuses.add(ask(hub)[0])
    assert statuses == {200, 204}


def test_of_surfaces_that_ask_for_one_line_one_gets_it(hub):
    hub.configure(voice="system")
    with ThreadPoolExecutor() as pool:
        statuses = list(pool.map(lambda _: ask(hub, id="remark 1")[0], range(4)))
    assert sorted(statuses) == [200, 204, 204, 204]
    assert (ask(hub, id="remark 1")[0], ask(hub, id="remark 2")[0]) == (204, 200)


def test_with_no_engine_the_line_goes_to_one_surface_with_speech_of_its_own():
    with Hub(PATH="") as hub:
        hub.configure(voice="system", pitch=20)
        assert ask(hub, id="a", fallback=False)[0] == 503
        status, body = ask(hub, id="a", text="**好了** 🎉 https://example.com")
        missing = "There is no system speech. Install espeak-ng."
        line = {"text": "好了", "lang": "zh", "pitch": 1.2, "rate": 1, "volume": 0.8}
        assert (status, json.loads(body)) == (503, {"error": missing, **line})
        assert ask(hub, id="a")[0] == 204 and notices(hub) == missing
        hub.configure(voice="off")
        until(lambda: not notices(hub))


def test_without_piper_the_system_speaks_and_the_user_is_told(hub):
    hub.configure(voice="piper")
    assert ask(hub)[0] == 200 and "piper" in notices(hub).lower()


def test_choosing_the_online_voice_in_an_editor_says_where_the_text_goes(hub):
    hub.home.config.write_text('voice = "edge"\n')
    until(lambda: "sent to Microsoft" in notices(hub))


def test_only_a_signed_post_of_a_sane_size_is_spoken_and_not_too_often(hub):
    hub.configure(voice="system")
    with closing(hub.open("GET", "/v1/voice?text=hello")) as connection:
        assert connection.getresponse().status == 405
    assert hub.http("POST", "/v1/voice", {"text": "Hello"}, {"Authorization": ""})[0] == 401
    assert [ask(hub, text)[0] for text in ("x" * 8001, "x" * 200_000, 3, "\ud800")] == [400] * 4
    assert hear(ask(hub, "word " * 1600)[1]).seconds < 60
    assert [ask(hub, "!")[0] for _ in range(60)][-2:] == [204, 429]
