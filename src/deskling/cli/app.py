"""The command line's root, and the flags that commands share."""

from typing import Annotated

import typer

app = typer.Typer(pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]})
DAILY, PETS, EXPLAINING, MORE = "Every day", "Your pets", "Explaining", "More"
Agents = Annotated[
    list[str] | None, typer.Argument(metavar="[AGENT]...", help="By default, all that are found.")
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the change in full and make none.")]
Approvals = Annotated[
    bool | None,
    typer.Option("--approvals/--no-approvals", help="Answer requests of agents for which that is opt-in."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
