import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from msgspec.structs import replace

import liveqe
from liveqe import Engine
from liveqe.compiled import kernel, machine
from liveqe.compiled.machine import SCRATCH_BYTES
from liveqe.online.learners.products import multiply
from liveqe.simulation.sample import sample
from liveqe.text.tokens import MAX_TOKENS


class Span(NamedTuple):
    start: int
    stop: int


@kernel
def total(values, span):
    if span.start > span.stop:
        raise ValueError("the span runs backwards")
    result = 0
    for i in range(span.start, span.stop):
        result += values[i]
    return result if span.stop else None


@kernel
def last_of_blank(size):
    return np.zeros(size, np.uint8)[-1]


@kernel
def squares(count, size):
    found = []
    for n in range(count):
        found.append(n * n + last_of_blank(size))
    result = np.empty((count, 1), np.int64)
    for n in range(count):
        result[n, 0] = found[n]
    return result, (count > 0, count / 2)


def test_a_kernel_tells_its_arguments_types_apart():
    values, span = np.arange(8), Span(1, 3)
    kinds = values, values + 0.5, values[::2], bytes(range(8)), values
    assert [total(each, span) for each in kinds] == [3, 4.0, 6, 3, 3]
    assert total(values, Span(0, 0)) is None


def test_a_kernel_raises_and_then_works_on():
    with pytest.raises(ValueError, match="backwards"):
        total(np.arange(8), Span(2, 1))
    with pytest.raises(ValueError, match="negative"):
        squares(1, -1)
    with pytest.raises(MemoryError):
        squares(1, SCRATCH_BYTES)
    assert total(np.arange(8), Span(1, 3)) == 3


def test_results_outlive_the_scratch_memory_and_leave_no_references():
    (first, rest), values = squares(100, 1), np.arange(8)
    squares(50, 64)
    assert (first[:, 0].tolist(), rest) == ([n * n for n in range(100)], (True, 50.0))
    before = sys.getrefcount(values)
    total(values, Span(1, 3))
    assert sys.getrefcount(first) == sys.getrefcount(values) == before


def test_what_a_kernel_in_a_loop_allocates_is_given_back():
    assert len(squares(600, 2**20)[0]) == 600 > SCRATCH_BYTES / 2**20


def test_threads_take_turns_at_the_scratch_memory():
    def work(count):
        return all(squares(count, 8)[0][-1, 0] == (count - 1) ** 2 for _ in range(2_000))

    with ThreadPoolExecutor() as pool:
        assert all(pool.map(work, range(200, 204)))


@kernel
def swap_corners(matrix):
    matrix[0, 0], matrix[-1, -1] = matrix[-1][np.uint64(matrix.shape[1] - 1)], matrix[0, 0] + 0.5


def test_items_are_found_from_either_end_in_any_layout():
    matrix = np.arange(12).reshape(3, 4)
    for view in (matrix, matrix[:2, ::2].T):
        wanted = view.copy()
        wanted[0, 0], wanted[-1, -1] = view[-1, -1], view[0, 0]
        swap_corners(view)
        assert (view == wanted).all()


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


def test_a_damaged_cache_is_compiled_again_and_a_whole_one_needs_no_numba(tmp_path):
    code = "import sys, liveqe.online.memory.contexts as c; print(c.user_key(1), 'numba' in sys.modules)"
    first, _ = run(code, XDG_CACHE_HOME=str(tmp_path))
    assert run(code, XDG_CACHE_HOME=str(tmp_path)) == (first.split()[0] + " False", False)
    (path,) = (tmp_path / "liveqe").iterdir()
    path.write_bytes(path.read_bytes()[:-9])
    assert run(code, XDG_CACHE_HOME=str(tmp_path)) == (first, True)


def test_processes_may_compile_at_once(tmp_path):
    code = "import liveqe.online.memory.contexts as c; print(c.user_key(1))"
    with ThreadPoolExecutor() as pool:
        (first, _), (second, _) = pool.map(lambda _: run(code, XDG_CACHE_HOME=str(tmp_path)), range(2))
    assert len(list((tmp_path / "liveqe").iterdir())) == 1
    assert run(code, XDG_CACHE_HOME=str(tmp_path)) == (first, False) == (second, False)


def test_a_kernel_is_compiled_again_when_a_constant_that_it_imports_changes(tmp_path):
    package = shutil.copytree(
        Path(liveqe.__file__).parent, tmp_path / "liveqe", ignore=lambda *_: ["trained"]
    )
    (package / "probe.py").write_text(
        "from liveqe.compiled import kernel\nfrom liveqe.step import STEP\nstep = kernel(lambda n: n + STEP)"
    )
    for step in (1, 20):
        (package / "step.py").write_text(f"STEP = {step}")
        code = "from liveqe.probe import step; print(step(1))"
        assert run(code, PYTHONPATH=str(tmp_path), XDG_CACHE_HOME=str(tmp_path / "cache"))[0] == str(1 + step)


def test_no_event_loads_a_kernel_after_the_warm_up():
    code = """
from msgspec.structs import replace
from liveqe import Engine
from liveqe.compiled import loading
from liveqe.engine.exports import engine_of
from liveqe.engine.transfer import units_of
from liveqe.glossary.entries import Entry, Glossary
from liveqe.simulation.sample import sample
from liveqe.simulation.warm_up import warm_up

warm_up()
loaded, engine = set(loading._methods), Engine()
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
print(sorted(set(loading._methods) - loaded))
"""
    assert run(code)[0] == "[]"


@pytest.mark.parametrize("kinds", [2, 7, 2_000])
def test_the_longest_segments_need_little_scratch_memory(kinds):
    rng, engine, free = np.random.default_rng(0), Engine(), machine.BOUNDS.copy()
    words = [f"w{n}" for n in rng.integers(0, kinds, MAX_TOKENS)]
    machine.BOUNDS[1] = free[0] + SCRATCH_BYTES // 8
    try:
        for row in sample(3):
            texts = {name: " ".join(rng.permutation(words)) for name in ("mt", "post_edit")}
            assert engine.learn(replace(row, source=" ".join(words), **texts)).hter > 0
        assert machine.BOUNDS[0] == free[0]
    finally:
        machine.BOUNDS[:] = free
