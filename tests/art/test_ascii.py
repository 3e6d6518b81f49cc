import re
import subprocess
import sys
from itertools import combinations, product
from typing import get_args

import pytest
from msgspec.structs import replace

from deskling.art.ascii import figures, scenes
from deskling.art.ascii.poses import BEATS, Beat
from deskling.art.ascii.sprites import FACE_WIDTH, HATS, HEIGHT, WIDTH, colour, draw, face, sprite
from deskling.core.looks import Eye, Hat, Look, Pose

SPECIES = figures.names()
POSES = get_args(Pose)
LASTING = (
    "idle", "thinking", "working", "busy", "compacting", "background", "needs_you", "error", "done", "asleep",
)  # fmt: skip
ALLOWED = {*map(chr, range(32, 127)), *get_args(Eye), "♥"}

each_species = pytest.mark.parametrize("name", SPECIES)


def loop(show, look, pose):
    return [show(look, pose, step) for step in range(len(BEATS[pose]))]


def luminance(rgb):
    channels = [int(rgb[i : i + 2], 16) / 255 for i in (1, 3, 5)]
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@each_species
def test_every_sprite_has_the_same_size_and_safe_characters(name):
    for pose, hat in product(POSES, get_args(Hat)):
        for lines in loop(sprite, Look(name, hat=hat), pose):
            assert [len(line) for line in lines] == [WIDTH] * HEIGHT, (pose, hat)
            assert set("".join(lines)) <= ALLOWED


@each_species
def test_a_face_is_short_unpadded_and_keeps_its_width(name):
    faces = {line for pose in POSES for line in loop(face, Look(name), pose)}
    (width,) = {len(line) for line in faces}
    assert width <= FACE_WIDTH <= 10
    assert all(line == line.strip() and set(line) <= ALLOWED for line in faces)


@each_species
def test_idle_rests_fidgets_and_blinks_in_order(name):
    look = Look(name, "◉")
    rest, first, second = (draw(look, Beat(frame=frame)) for frame in range(3))
    blink = tuple(line.replace("◉", "-") for line in rest)
    assert len({rest, first, second, blink}) == 4
    expected = [*[rest] * 4, first, *[rest] * 3, blink, rest, rest, second, *[rest] * 3]
    assert [sprite(look, "idle", step) for step in range(30)] == expected * 2
    assert sprite(look, "idle", 15 * 10**12 + 4) == first


@each_species
def test_every_pose_moves_in_its_own_way(name):
    loops = {tuple(loop(sprite, Look(name), pose)) for pose in POSES}
    assert len(loops) == len(POSES)
    assert all(len(set(frames)) > 1 for frames in loops)


@each_species
@pytest.mark.parametrize("show", [sprite, face])
def test_lasting_states_never_share_a_picture(name, show):
    for eye in get_args(Eye):
        pictures = {pose: set(loop(show, Look(name, eye), pose)) for pose in LASTING}
        for one, other in combinations(LASTING, 2):
            assert not pictures[one] & pictures[other], (one, other)


@each_species
def test_props_stay_clear_of_the_body_and_hat(name):
    look = Look(name, hat="crown")
    for pose, beats in BEATS.items():
        for beat in beats:
            bare = draw(look, replace(beat, props=()))
            for prop in beat.props:
                for line, marks in zip(bare[prop.row :], prop.lines, strict=False):
                    taken = range(WIDTH - len(line.lstrip()), len(line.rstrip()))
                    assert all(m == " " or c not in taken for c, m in enumerate(marks, prop.column)), pose


@pytest.mark.parametrize("show", [sprite, face])
def test_no_two_species_look_alike(show):
    assert len({show(Look(name), "idle", 0) for name in SPECIES}) == len(SPECIES) >= 18


@each_species
def test_both_eyes_are_filled_in(name):
    for eye, step in product(get_args(Eye), (0, 4, 11)):
        for text in ("".join(sprite(Look(name, eye), "idle", step)), face(Look(name, eye), "idle", step)):
            assert text.count(eye) == 2
            assert not {"E", "M"} & set(text)


@each_species
def test_a_hat_is_whole_and_changes_only_the_top_row(name):
    assert len(set(HATS.values())) == len(get_args(Hat))
    assert not sprite(Look(name), "idle", 0)[0].strip()
    for pose, hat in product(POSES, get_args(Hat)):
        hatted, bare = sprite(Look(name, hat=hat), pose, 1), sprite(Look(name), pose, 1)
        assert HATS[hat] in hatted[0]
        assert hatted[1:] == bare[1:]


@each_species
def test_colours_read_on_black_and_white_and_shiny_differs(name):
    plain, shiny = colour(Look(name)), colour(Look(name, shiny=True))
    assert plain != shiny
    for rgb in (plain, shiny):
        assert re.fullmatch("#[0-9a-f]{6}", rgb)
        assert 1.05 / (luminance(rgb) + 0.05) >= 3
        assert (luminance(rgb) + 0.05) / 0.05 >= 4.5


@pytest.mark.parametrize("name", ["my-pack", "", "../species/cat"])
def test_a_look_with_no_text_art_is_a_blob(name):
    look, blob = Look(name, "@", "halo"), Look("blob", "@", "halo")
    assert sprite(look, "working", 1) == sprite(blob, "working", 1)
    assert face(look, "done", 0) == face(blob, "done", 0)
    assert colour(look) == colour(blob)


@each_species
@pytest.mark.parametrize(("scene", "total"), [(scenes.hatching, 3500), (scenes.petting, 2500)])
def test_a_scene_keeps_its_size_and_its_time(name, scene, total):
    frames = scene(Look(name, "✦", "wizard"))
    assert sum(ms for _, ms in frames) == total
    assert len({len(lines) for lines, _ in frames}) == 1
    assert all(len(line) == WIDTH and set(line) <= ALLOWED for lines, _ in frames for line in lines)


def test_hatching_keeps_the_species_secret_and_ends_on_the_pet():
    cat, owl = scenes.hatching(Look("cat")), scenes.hatching(Look("owl"))
    assert cat[:10] == owl[:10]
    assert cat[-1][0] == sprite(Look("cat"), "idle", 0)


def test_petting_shows_hearts_above_the_pet_throughout():
    assert all("♥" in "".join(lines[:-HEIGHT]) for lines, _ in scenes.petting(Look("cat")))


def test_importing_it_loads_nothing_that_draws():
    code = "import sys, deskling.art.ascii.scenes; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"PIL", "PySide6", "rich", "resvg_py"} & set(loaded.split())
