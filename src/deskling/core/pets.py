"""Which pet stands for which session, and what it looks like."""

from collections import Counter

from msgspec.structs import replace

from deskling.core import events as e
from deskling.core.session import Origin, Session
from deskling.core.text import one_line
from deskling.core.world import BUDDY, HEADLESS, Pet, Vacancy, World

VACANCY_SECONDS = 3.0
MOST_PROJECTS = 500


def adopt(world: World, origin: Origin) -> tuple[World, str]:
    """The id of the pet that takes a new session."""
    if twin := world.sessions.get(replace(origin, public=not origin.public).key):
        return world, twin.pet
    if origin.headless:
        pet = world.pets.get(HEADLESS)
        if pet is None:
            world, pet = _new_pet(world, "")
        return world.with_pet(replace(pet, id=HEADLESS)), HEADLESS
    for pet in world.pets.values():
        if pet.vacancy and (pet.vacancy.pid, pet.vacancy.folder) == _seat(origin):
            return world.with_pet(replace(pet, vacancy=None)), pet.id
    if not world.pets[BUDDY].vacancy and all(s.pet != BUDDY for s in world.sessions.values()):
        return world, BUDDY
    world, pet = _new_pet(world, origin.project.folder)
    return _remember(world.with_pet(pet), origin.project.folder, pet.look), pet.id


def _seat(origin: Origin) -> tuple[int, str]:
    return (origin.terminal.pid, origin.host) if origin.terminal.pid else (0, origin.project.folder)


def _new_pet(world: World, folder: str) -> tuple[World, Pet]:
    worn = Counter(world.worn_by(pet) for pet in world.pets.values())
    look = world.project_looks.get(folder, "")
    if look not in world.looks or worn[look]:
        start = world.pets_made % len(world.looks)
        look = min(world.looks[start:] + world.looks[:start], key=lambda name: worn[name])
    number = world.pets_made + 1
    return replace(world, pets_made=number), Pet(f"pet{number}", look)


def _remember(world: World, folder: str, look: str) -> World:
    if not folder:
        return world
    others = [item for item in world.project_looks.items() if item[0] != folder]
    return replace(world, project_looks=dict([*others[-MOST_PROJECTS + 1 :], (folder, look)]))


def part(world: World, left: Session, cleared: bool, now: float) -> World:
    """`left` is no longer among the sessions: let its pet go, or wait for the next in that terminal."""
    if any(s.pet == left.pet for s in world.sessions.values()):
        return world
    pet = world.pets[left.pet]
    if cleared and pet.id != HEADLESS:
        return world.with_pet(replace(pet, vacancy=Vacancy(*_seat(left.origin), now + VACANCY_SECONDS)))
    return _retire(world, pet)


def _retire(world: World, pet: Pet) -> World:
    if pet.id == BUDDY:
        return world.with_pet(Pet(BUDDY, pet.look))
    return replace(world, pets={id: other for id, other in world.pets.items() if id != pet.id})


def expire(world: World, now: float) -> World:
    for pet in world.pets.values():
        if pet.vacancy and pet.vacancy.until <= now:
            world = _retire(world, pet)
        elif pet.snoozed_until is not None and pet.snoozed_until <= now:
            world = world.with_pet(replace(pet, snoozed_until=None))
    return world


def changed_by_user(world: World, event: e.PetEvent, now: float) -> World:
    pet = world.pets.get(event.pet)
    if pet is None:
        return world
    match event:
        case e.Renamed():
            return world.with_pet(replace(pet, name=one_line(event.name, 40)))
        case e.Snoozed():
            return world.with_pet(replace(pet, snoozed_until=now + event.seconds if event.seconds else None))
        case e.Closed():
            return world.with_pet(replace(pet, closed=event.closed))
        case e.LookChosen() if event.look in world.looks:
            return _dress(world, pet, event.look)
    return world


def dressed_buddy(world: World, look: str) -> World:
    """The active pet takes a look, from another pet if need be. Empty is the one that it hatched with."""
    world = world.with_pet(replace(world.pets[BUDDY], look=look, closed=False))
    for pet in world.pets.values():
        if pet.id != BUDDY and pet.look == (look or world.own_look):
            world, new = _new_pet(world, "")
            world = world.with_pet(replace(pet, look=new.look))
    return world


def _dress(world: World, pet: Pet, look: str) -> World:
    """No two live pets are alike, so one that already wears the look swaps."""
    wearer = next((p for p in world.pets.values() if world.worn_by(p) == look and p is not pet), None)
    if wearer and wearer.id != BUDDY:
        world = world.with_pet(replace(wearer, look=world.worn_by(pet)))
    world = world.with_pet(replace(pet, look="" if pet.id == BUDDY and look == world.own_look else look))
    for s in world.sessions.values():
        if s.pet not in (BUDDY, HEADLESS) and s.pet in (pet.id, wearer and wearer.id):
            world = _remember(world, s.origin.project.folder, world.pets[s.pet].look)
    return world
