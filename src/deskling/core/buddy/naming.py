"""A new buddy's name and personality, the same each time for one identity."""

from deskling.core.buddy.traits import Stat, Traits
from deskling.core.chance import Dice

# The buddy answers to its name in a prompt, so none of these pairs makes a word that a programmer types.
STARTS = (
    "Bix", "Bram", "Chum", "Crum", "Dob", "Fen", "Fim", "Flum", "Gim", "Hob", "Jun", "Kip", "Lum", "Mib",
    "Moff", "Nib", "Num", "Pim", "Pock", "Quib", "Sprig", "Taf", "Tum", "Wim", "Wob", "Yum", "Zib", "Zum",
)  # fmt: skip
ENDS = ("kin", "let", "sy", "bo", "wick", "do", "zel", "pip", "lo", "bee", "ton", "mo")
STRENGTHS: dict[Stat, tuple[str, ...]] = {
    "debugging": (
        "Reads stack traces from the bottom up",
        "Can smell an off-by-one from across the desk",
        "Trusts no bug that it has not reproduced twice",
    ),
    "patience": (
        "Would watch a progress bar all day",
        "Has never once asked if the build is done",
        "Finds a slow test suite restful",
    ),
    "chaos": (
        "Wants to know what the big red button does",
        "Thinks Friday is a fine day to deploy",
        "Dances whenever something compiles",
    ),
    "wisdom": (
        "Knows that the best fix is often a deletion",
        "Has read the manual, even the appendix",
        "Asks the one question that ends the meeting",
    ),
    "snark": (
        "Has opinions about your variable names",
        "Keeps count of your temporary fixes",
        "Can raise an eyebrow without owning one",
    ),
}
FAILINGS: dict[Stat, tuple[str, ...]] = {
    "debugging": ("blames every bug on the moon", "takes error messages for poetry"),
    "patience": ("can't sit through a spinner", "starts to wriggle after three seconds"),
    "chaos": ("faints at a force push", "needs a lie-down after any surprise"),
    "wisdom": ("believes every comment it reads", "learns each lesson afresh on Monday"),
    "snark": ("is too kind to mention it", "apologises to the linter"),
}
HABITS = (
    "Collects stray semicolons.",
    "Naps on the warm side of the laptop.",
    "Hums along with the fan.",
    "Is saving up for a second monitor.",
    "Waves at the pointer when it goes by.",
    "Keeps a crumb under the space bar for later.",
    "Is a little afraid of the Caps Lock key.",
    "Dreams in green ticks.",
)


def name(traits: Traits) -> str:
    dice = Dice.of(traits.seed, "name")
    return dice.pick(STARTS) + dice.pick(ENDS)


def personality(traits: Traits) -> str:
    dice = Dice.of(traits.seed, "personality")
    return f"{dice.pick(STRENGTHS[traits.peak])}, but {dice.pick(FAILINGS[traits.low])}. {dice.pick(HABITS)}"
