"""The list of commands."""

import typer

from liveqe_services.cli import demo, experiment, replay, schema, score, send, serve, state, ter, train
from liveqe_services.cli.options import command

app = typer.Typer(
    help="Machine translation quality estimation that learns from every post-edit.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print segment text
    rich_markup_mode=None,
)
for function in (
    *(demo.demo, serve.serve, send.send, replay.replay, score.score, ter.ter),
    *(train.train, train.evaluate, experiment.experiment, state.forget, schema.schema),
):
    app.command()(command(function))

state_app = typer.Typer(
    help="Back up, roll back or move what has been learned.", no_args_is_help=True, rich_markup_mode=None
)
state_app.command("import")(command(state.adopt))
for act in (state.export, state.rollback, state.show):
    state_app.command()(command(act))
app.add_typer(state_app, name="state")
