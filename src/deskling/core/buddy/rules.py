"""How events move the buddy."""

from typing import get_args

from msgspec.structs import replace

from deskling.core import events as e
from deskling.core import labels, pets
from deskling.core.buddy import mood, temperament
from deskling.core.buddy.life import Remark
from deskling.core.buddy.lines import LINES, OWN_LINES, Keeping, Occasion
from deskling.core.buddy.record import hatched_from, level
from deskling.core.chance import Dice
from deskling.core.companion.keep import OWN, Keep
from deskling.core.session import Reaction, ReactionName, Session
from deskling.core.world import BUDDY, World

LEVEL_SECONDS, DIZZY_SECONDS, PETTED_SECONDS = 3.0, 2.0, 2.5
JUST_HATCHED = 10.0
CHATTER_GAP = {"calm": 20 * 60, "lively": 60}
REMEMBERED_LINES = 12
MOST_BRIEFED = 500


def apply(world: World, event: e.BuddyEvent, now: float) -> World:
    match event:
        case e.BuddyChanged():
            return _changed(world, event, now)
        case e.Earned() if event.total != world.earned:
            rose, world = level(event.total) > level(world.earned), replace(world, earned=event.total)
            if rose:
                world = one_shot(world, BUDDY, "celebrate", LEVEL_SECONDS, now)
                return remark(world, "level_up", now)
        case e.Petted():
            return say(one_shot(stir(world, now), BUDDY, "heart", PETTED_SECONDS, now), "petted", now)
        case e.Shaken() if event.pet in world.pets:
            world = one_shot(stir(world, now), event.pet, "dizzy", DIZZY_SECONDS, now)
            return say(world, "shaken", now) if event.pet == BUDDY and _may_speak(world) else world
        case e.Addressed():
            return say(world, event.topic, now)
        case e.Briefed():
            return replace(world, briefed=(*world.briefed, event.key)[-MOST_BRIEFED:])
    return world


def _changed(world: World, event: e.BuddyChanged, now: float) -> World:
    buddy = event.buddy
    if buddy == world.buddy:
        return world
    world = replace(world, buddy=buddy)
    if buddy is None or buddy.muted:
        world = replace(world, life=replace(world.life, remark=None))
    if buddy is None or buddy.hatched == world.hatched:
        return world
    world = pets.dressed_buddy(replace(world, hatched=buddy.hatched, keep=_own_again(world)), "")
    if now - buddy.hatched > JUST_HATCHED:
        return world
    return say(one_shot(stir(world, now), BUDDY, "celebrate", LEVEL_SECONDS, now), "hatched", now)


def _own_again(world: World) -> Keep:
    keep = world.keep.with_companion(replace(world.keep.companion, look=world.pets[BUDDY].look))
    return replace(keep, active=OWN)


def stir(world: World, now: float) -> World:
    """A sign of life, before it is applied."""
    woke = now if mood.is_asleep(world, mood.Clock(now)) else world.life.woke
    return replace(world, life=replace(world.life, heard=now, woke=woke))


def noticed(world: World, before: Session, after: Session, now: float) -> World:
    """A session has changed."""
    if not world.shows(after):
        return world
    woke = world.life.woke if after.state == "idle" else 0
    world = replace(world, life=replace(world.life, heard=now, woke=woke))
    occasion = _occasion(before, after)
    if not (occasion and world.buddy and _may_speak(world)) or world.hushed(after):
        return world
    if abs(now - world.life.spoke) < CHATTER_GAP[world.settings.preset]:
        return world
    traits = world.buddy.traits
    if occasion == "tease" and Dice.of(traits.seed, now).fraction() >= temperament.teases(traits):
        return world
    return say(world, occasion, now, after.origin.project.name or "A session")


def _occasion(before: Session, after: Session) -> Occasion | None:
    if after.has_result and not before.has_result:
        return "failed" if after.state == "error" else "finished"
    winces = after.reaction is not None and after.reaction.name == "wince"
    return "tease" if winces and after.reaction != before.reaction else None


def remark(world: World, occasion: Occasion, now: float, thing: str = "") -> World:
    return say(world, occasion, now, thing) if _may_speak(world) else world


def _may_speak(world: World) -> bool:
    """Unprompted, that is."""
    settings, asking = world.settings, any(s.requests for s in world.sessions.values())
    quiet = settings.do_not_disturb or settings.preset == "still" or asking
    return not (quiet or (world.buddy and world.buddy.muted))


def one_shot(world: World, pet: str, name: ReactionName, seconds: float, now: float) -> World:
    playing = {id: shot for id, shot in world.life.one_shots.items() if shot.until > now}
    return replace(world, life=replace(world.life, one_shots=playing | {pet: Reaction(name, now + seconds)}))


def say(world: World, occasion: Occasion, now: float, thing: str = "") -> World:
    if world.buddy is None and occasion not in get_args(Keeping):
        return world
    buddy, life = world.buddy or hatched_from("", now), world.life
    lines = LINES[occasion] + OWN_LINES[buddy.traits.peak].get(occasion, ())
    unsaid = [line for line in lines if line not in life.said]
    line = Dice.of(buddy.traits.seed, now).pick(unsaid or [min(lines, key=life.said.index)])
    summary = labels.summary([s for s in world.sessions.values() if world.shows(s)])
    text = line.format(name=buddy.name, level=level(world.earned), thing=thing, summary=summary)
    said = (*(other for other in life.said if other != line), line)[-REMEMBERED_LINES:]
    remark = Remark(text, now + 4 + 0.06 * len(text))
    return replace(world, life=replace(life, remark=remark, spoke=now, said=said))


def wants_briefing(world: World, key: str) -> bool:
    s = world.sessions.get(key)
    return bool(s and world.shows(s) and world.buddy and not world.buddy.muted) and key not in world.briefed
