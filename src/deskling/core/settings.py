"""Every setting, declared once. Validation, `deskling config` and docs/settings.md come from here."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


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
