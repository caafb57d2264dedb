import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import liveqe
from liveqe.online.learners.products import multiply


@pytest.mark.parametrize("shape", [(1, 1, 1), (7, 0, 9), (3, 5, 8), (11, 149, 36), (6, 16, 7)])
def test_products_of_any_shape(shape):
    (rows, inner, columns), rng = shape, np.random.default_rng(0)
    left, right = rng.random((rows, inner), np.float32), rng.random((inner, columns), np.float32)
    for each in (left, np.asfortranarray(left)):
        out = np.full((rows + 1, columns), -1, np.float32)
        multiply(each, right, out[:-1])
        assert out[:-1] == pytest.approx(left @ right, rel=1e-5)
        assert (out[-1] == -1).all()


def run(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True, check=True
    )
    return done.stdout.strip(), "Compiling" in done.stderr


def test_processes_may_compile_at_once(tmp_path):
    code = "import liveqe.online.memory.contexts as c; print(c.user_key(1))"
    with ThreadPoolExecutor() as pool:
        (first, _), (second, _) = pool.map(lambda _: run(code, XDG_CACHE_HOME=str(tmp_path)), range(2))
    assert run(code, XDG_CACHE_HOME=str(tmp_path)) == (first, False) == (second, False)


def test_a_kernel_is_compiled_again_when_a_constant_that_it_imports_changes(tmp_path):
    package = shutil.copytree(
        Path(liveqe.__file__).parent, tmp_path / "liveqe", ignore=lambda *_: ["trained"]
    )
    (package / "probe.py").write_text(
        "from liveqe.compiled import kernel\nfrom liveqe.step import STEP\n"
        "@kernel\ndef step(n): return n + STEP"
    )
    for step in (1, 20):
        (package / "step.py").write_text(f"STEP = {step}")
        code = "from liveqe.probe import step; print(step(1))"
        assert run(code, PYTHONPATH=str(tmp_path), XDG_CACHE_HOME=str(tmp_path / "cache"))[0] == str(1 + step)


def test_no_event_loads_a_kernel_after_the_warm_up():
    code = """
import gc
from msgspec.structs import replace
from numba.core.dispatcher import Dispatcher
from liveqe import Engine
from liveqe.engine.exports import engine_of
from liveqe.engine.transfer import units_of
from liveqe.glossary.entries import Entry, Glossary
from liveqe.simulation.sample import sample
from liveqe.simulation.warm_up import warm_up

def kernels():
    found = (each for each in gc.get_objects() if issubclass(type(each), Dispatcher))
    return {(each.__qualname__, str(types)) for each in found for types in each.signatures}

warm_up()
loaded, engine = kernels(), Engine()
engine.set_glossary(None, None, Glossary([Entry({"en": ["file"], "de": ["Datei"]}, {"de": ["Akte"]})]))
for n, row in enumerate(sample(900)):
    if n == 700:
        engine = engine_of(units_of(engine), engine.settings)
    source, mt = f"{row.source} {n} MB", f"{n % 7} {row.mt} <b>{n}</b> x{n}" if n % 3 else row.mt
    row = replace(row, source=source if n % 3 else row.source, mt=mt, seconds=5.0 * (n % 2))
    engine.predict(replace(row.segment(), user=row.user if n % 5 else None, pseudo_reference=row.post_edit))
    engine.learn(replace(row, shown=row.post_edit if n % 4 else None))
    if n % 50 == 0:
        engine.learn(replace(row, post_edit=""))
print(sorted(kernels() - loaded))
"""
    assert run(code)[0] == "[]"
