"""The list of commands."""

from collections.abc import Callable

import typer

from liveqe_services.cli import (
    demo,
    encoder,
    experiment,
    glossary,
    memory,
    replay,
    schema,
    score,
    send,
    serve,
    state,
    ter,
    train,
)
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


def _add_group(name: str, help: str, commands: dict[str, Callable[..., None]]) -> None:
    group = typer.Typer(help=help, no_args_is_help=True, rich_markup_mode=None)
    for verb, act in commands.items():
        group.command(verb)(command(act))
    app.add_typer(group, name=name)


_add_group(
    "state",
    "Back up, roll back or move what has been learned.",
    {"import": state.adopt, "export": state.export, "rollback": state.rollback, "show": state.show},
)
_add_group(
    "glossary",
    "Set a customer's terms, or see which terms editors keep changing.",
    {"set": glossary.set_glossary, "remove": glossary.remove, "propose": glossary.propose},
)
_add_group(
    "encoder",
    "See or roll back what --live-encoder has learned.",
    {"show": encoder.show, "rollback": encoder.rollback, "resume": encoder.resume},
)
_add_group("memory", "Teach a service a translation memory.", {"import": memory.import_memory})
