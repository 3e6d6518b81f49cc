"""Every setting, declared once. Validation, `deskling config` and docs/settings.md come from here."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

_TIME = "([01]?[0-9]|2[0-3]):[0-5][0-9]"


class Settings(Struct, frozen=True):
    size: Annotated[int, Meta(ge=48, le=384, description="A pet's height in pixels.")] = 128
    preset: Annotated[
        Literal["calm", "lively", "still"],
        Meta(description="How much the pets do unasked. `still` shows poses and badges without motion."),
    ] = "calm"
    theme: Annotated[
        Literal["auto", "light", "dark"], Meta(description="The colours of cards, labels and menus.")
    ] = "auto"
    max_pets: Annotated[
        int, Meta(ge=1, le=100, description="Sessions past this many pets go to a compact list.")
    ] = 12
    single_pet: Annotated[bool, Meta(description="One pet, with the list, stands for all sessions.")] = False
    stay: Annotated[bool, Meta(description="The buddy stays on screen when no session is live.")] = True
    daily_rhythm: Annotated[
        bool, Meta(description="With no sessions, the buddy keeps its own hours instead of just sleeping.")
    ] = True
    hatch_hint: Annotated[bool, Meta(description="In the first week, invite you to hatch your buddy.")] = True
    privacy: Annotated[bool, Meta(description="Hide prompt and command text, for screen sharing.")] = False
    do_not_disturb: Annotated[
        bool, Meta(description="Cards open only on a click, and no agent is kept waiting for one.")
    ] = False
    line_up: Annotated[bool, Meta(description="Other waiting pets line up behind the one that comes.")] = (
        False
    )
    call: Annotated[
        bool, Meta(description="For a request left waiting, play a sound and then send a notification.")
    ] = True
    quiet_hours: Annotated[
        str,
        Meta(
            pattern=rf"\A({_TIME} ?- ?{_TIME})?\Z",
            description="No sound or notification between these times, which may cross midnight.",
        ),
    ] = ""
    reduced_motion: Annotated[
        Literal["auto", "on", "off"],
        Meta(description="Pets appear at the pointer instead of travelling. `auto` is as the system."),
    ] = "auto"
    low_power: Annotated[
        bool, Meta(description="Fewer frames, no puffs and still eyes. No rule changes.")
    ] = False
    debug_overlay: Annotated[
        bool, Meta(description="Draw slots, paths, loot and recent events over the desktop.")
    ] = False
    avoid_fullscreen: Annotated[bool, Meta(description="Keep pets and cards off full-screen windows.")] = True
    ignored_projects: Annotated[
        tuple[str, ...], Meta(description="Folders whose sessions get no pet and no card.")
    ] = ()
    hold_headless: Annotated[
        bool, Meta(description="Keep a headless run waiting up to 2 minutes for an answer to its request.")
    ] = False
    blue_puppet: Annotated[
        bool, Meta(description="Serve Blue Puppet's `/state` routes, which need no token.")
    ] = True
    allowed_hosts: Annotated[
        tuple[str, ...], Meta(description="Host names, besides loopback, that the hub answers to.")
    ] = ()
    journal_days: Annotated[int, Meta(ge=1, le=365, description="Days of events that are kept.")] = 14
    journal_megabytes: Annotated[int, Meta(ge=1, le=1024, description="The journal's largest size.")] = 32
