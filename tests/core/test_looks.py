from hypothesis import given
from hypothesis import strategies as st

from deskling.core import events as e
from deskling.core.looks import Look, Wearable
from tests.rig.play import LOOKS, Play

FOX = Wearable("fox", "Red Fox", "aa")


def started(*sessions):
    play = Play()
    play.apply(e.PacksChanged((FOX,)))
    for session in sessions:
        play.hook("SessionStart", session, cwd=f"/code/{session}")
    return play


def test_a_pack_is_worn_only_by_choice():
    play = started(*"abcdefg")
    assert {pet.look.name for pet in play.scene.pets.values()} == set(LOOKS)
    play.apply(e.LookChosen(play.view("b").pet, "fox"))
    assert play.pet("b").look == Look("fox", edition="aa")


def test_an_edited_pack_shows_at_once_and_one_that_went_is_worn_again_when_it_is_back():
    play = started("a", "b")
    play.apply(e.LookChosen(play.view("b").pet, "fox"))
    play.apply(e.PacksChanged((Wearable("fox", "Red Fox", "bb"),)))
    assert play.pet("b").look.edition == "bb"
    play.apply(e.PacksChanged(()))
    assert play.pet("b").look.name in set(LOOKS) - {play.pet("a").look.name}
    play.apply(e.PacksChanged((FOX,)))
    assert play.pet("b").look.name == "fox"


def test_the_buddy_looks_like_itself_while_its_pack_is_away():
    play = started()
    play.apply(e.LookChosen("buddy", "fox"))
    play.apply(e.PacksChanged(()))
    assert play.scene.outline.buddy == Look("cat")
    play.apply(e.PacksChanged((FOX,)))
    assert play.scene.outline.buddy.name == "fox"
    play.apply(e.LookChosen("buddy", ""))
    assert play.scene.outline.buddy == Look("cat")


def test_a_project_with_a_look_of_its_own_gets_it_even_as_the_first_session():
    play = started()
    play.apply(e.ProjectLookChosen("/code/a", "fox"))
    for session in ("a", "twin"):
        play.hook("SessionStart", session, cwd="/code/a")
    assert (play.pet("a").look.name, play.view("twin").pet) == ("fox", "buddy")
    play.hook("SessionEnd", "a")
    play.hook("SessionEnd", "twin")
    play.apply(e.ProjectLookChosen("/code/a", ""))
    play.hook("SessionStart", "later", cwd="/code/a")
    assert play.view("later").pet == "buddy"


def test_choosing_for_the_buddys_project_leaves_the_buddy_as_it_is_and_keeps_the_request():
    play = started("a")
    request = play.tool("PermissionRequest", session="a")
    play.apply(e.ProjectLookChosen("/code/a", "fox"))
    assert (play.pet("a").look.name, play.scene.outline.buddy.name) == ("fox", "cat")
    assert list(play.scene.requests) == [request]


names = st.sampled_from(["fox", "duck", "owl", "nothing"])
steps = st.one_of(
    st.tuples(st.sampled_from(["SessionStart", "SessionEnd"]), st.sampled_from("abc")),
    st.builds(e.ProjectLookChosen, st.sampled_from(["/code/a", "/code/b"]), names),
    st.builds(e.PacksChanged, st.sampled_from([(), (FOX,)])),
)


@given(st.lists(steps, max_size=20))
def test_whatever_comes_and_goes_every_pet_has_a_look_that_exists_and_no_two_are_alike(steps):
    play = started()
    for step in steps:
        play.hook(*step, cwd=f"/code/{step[1]}") if isinstance(step, tuple) else play.apply(step)
        worn = [pet.look.name for pet in play.scene.pets.values()]
        assert len(set(worn)) == len(worn)
        assert set(worn) <= {look.name for look in play.scene.outline.looks}
