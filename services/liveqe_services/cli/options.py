"""Groups of options that commands share. Each is also a `LIVEQE_*` variable and a key of a TOML file."""

import inspect
import tomllib
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from liveqe.errors import InvalidInput

_KEYS: set[str] = set()
_CONTEXT = ContextVar[typer.Context]("context")
_VARIABLES = {"data": "LIVEQE_DATA_DIR"}  # LIVEQE_DATA is where the tests find the public data


def _read_config(context: typer.Context, path: Path | None) -> None:
    if path:
        try:
            table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise InvalidInput(f"{path} is not TOML in UTF-8: {error}") from error
        context.default_map = {key.replace("-", "_"): value for key, value in table.items()}
        if unknown := context.default_map.keys() - _KEYS:
            raise InvalidInput(f"{path}: no such setting: {', '.join(sorted(unknown))}")


def was_given(name: str, typed: bool = False) -> bool:
    """Whether the user set an option of this command. `typed` leaves out variables and --config."""
    source = _CONTEXT.get().get_parameter_source(name)
    return source is not None and (source.name == "COMMANDLINE" if typed else source.name != "DEFAULT")


def _parameter(name: str, kind: Any, default: Any, help: str, **options: Any) -> inspect.Parameter:
    variable = _VARIABLES.get(name, f"LIVEQE_{name.upper()}")
    option = typer.Option(
        f"--{name.replace('_', '-')}", help=help, envvar=variable, show_envvar=False, **options
    )
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )


def command(function: Callable[..., None]) -> Callable[..., None]:
    """A parameter whose type is a dataclass becomes that class's fields, annotated with their help."""
    own = inspect.signature(function).parameters
    groups: dict[str, Any] = {name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)}
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for name, p in own.items() if name not in groups]
    for field in (field for group in groups.values() for field in fields(group)):
        kind, help, *limits = get_args(field.type)
        parameters.append(_parameter(field.name, kind, field.default, help, **(limits[0] if limits else {})))
        _KEYS.add(field.name)
    if groups:
        help = "A TOML file of settings. Each is also a variable, such as LIVEQE_RISK."
        parameters.append(_parameter("config", Path | None, None, help, callback=_read_config, is_eager=True))
    parameters.append(inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context))

    @wraps(function)
    def run(context: typer.Context, config: object = None, **values: Any) -> None:
        _CONTEXT.set(context)
        built = {
            name: group(**{f.name: values.pop(f.name) for f in fields(group)})
            for name, group in groups.items()
        }
        function(**values, **built)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in parameters}
    return run
