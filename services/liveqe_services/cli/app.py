"""The list of commands."""

import typer

from liveqe_services.cli import demo, offline, send, serve, state
from liveqe_services.cli.options import command

app = typer.Typer(
    help="Machine translation quality estimation that learns from every post-edit.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print segment text
    rich_markup_mode=None,
)
for function in (demo.demo, serve.serve, send.send, offline.replay, offline.score, offline.ter, state.forget):
    app.command()(command(function))

state_app = typer.Typer(
    help="Back up, roll back or move what has been learned.", no_args_is_help=True, rich_markup_mode=None
)
for name, function in (("export", state.export), ("import", state.adopt), ("show", state.show)):
    state_app.command(name)(command(function))
app.add_typer(state_app, name="state")
