"""A small online network over a sequence, with a logistic output for each item and each target.

Layer 1 reads an item's features and the sequence's own. Layer 2 reads layer 1 at the item, at its two
neighbours and averaged over the sequence. The outputs read layer 2, and the item's features directly.
"""

from collections.abc import Sequence
from functools import cached_property

import msgspec
import numpy as np

from liveqe.compiled import Array, inner, kernel
from liveqe.online.learners.products import multiply, product, transposed

Shape = tuple[int, int, int, int, int]  # features of an item and of the sequence, two hidden sizes, outputs
Pass = tuple[Array, Array, Array]  # the probabilities, and the two hidden layers
ONE = np.float32(1)
LIMIT = np.float32(15)  # of a logit
NEWEST, FLOOR = np.float32(0.002), np.float32(0.01)  # of a gradient in the mean of their squares
FIRST_SPREAD = 0.08
LEAK = np.float32(0.15)  # with none, a third of the units die under steps of one sentence


@kernel
def _sizes(shape: Shape) -> tuple[int, int, int, int]:
    """Where each matrix ends in the flat parameters."""
    item, whole, first, second, outputs = shape
    a = item * (first + outputs)
    b = a + (whole + 1) * (first + outputs)
    c = b + (4 * first + 1) * second
    return a, b, c, c + second * outputs


@kernel
def matrices(flat: Array, shape: Shape) -> tuple[Array, Array, Array, Array]:
    a, b, c, d = _sizes(shape)
    item, whole, first, second, outputs = shape
    return (
        flat[:a].reshape(item, first + outputs),
        flat[a:b].reshape(whole + 1, first + outputs),
        flat[b:c].reshape(4 * first + 1, second),
        flat[c:d].reshape(second, outputs),
    )


@inner
def _first_layer(first: Array, bias: Array, window: Array, size: int) -> None:
    """Row i of `window` gets layer 1 at item i, at i - 1 and at i + 1, then its mean, then a 1."""
    count = len(first)
    for i in range(count):
        row, given = window[i], first[i]
        for k in range(size):
            row[k] = max(given[k] + bias[k], LEAK * (given[k] + bias[k]))
        _accumulate(window[0, 3 * size : 4 * size], row, ONE / np.float32(count))
    for i in range(count):
        window[i, -1] = 1
        if i > 0:
            _accumulate(window[i, size : 2 * size], window[i - 1], ONE)
            _accumulate(window[i - 1, 2 * size : 3 * size], window[i], ONE)
            _accumulate(window[i, 3 * size : 4 * size], window[0, 3 * size :], ONE)


@inner
def _accumulate(total: Array, part: Array, factor: np.float32) -> None:
    for k in range(len(total)):
        total[k] += factor * part[k]


@kernel
def _forward(network: Array, shape: Shape, items: Array, whole: Array) -> Pass:
    from_item, from_whole, from_first, from_second = matrices(network[0], shape)
    count, size = len(items), shape[2]
    first, bias = product(items, from_item), product(whole.reshape(1, len(whole)), from_whole[:-1])[0]
    _accumulate(bias, from_whole[-1], ONE)
    window = np.zeros((count, 4 * size + 1), np.float32)
    _first_layer(first, bias, window, size)
    second = product(window, from_first)
    flat = second.ravel()
    for k in range(len(flat)):
        flat[k] = max(flat[k], LEAK * flat[k])
    p = product(second, from_second)
    for i in range(count):
        for k in range(shape[4]):
            p[i, k] = ONE / (ONE + np.exp(min(LIMIT, -p[i, k] - first[i, size + k] - bias[size + k])))
    return p, window, second


@kernel
def _gradient(network: Array, shape: Shape, items: Array, whole: Array, seen: Pass, targets: Array) -> Array:
    (p, window, second), weights = seen, network[0]
    _, _, from_first, from_second = matrices(weights, shape)
    gradient = np.empty_like(weights)
    to_item, to_whole, to_first, to_second = matrices(gradient, shape)
    count, size = len(items), shape[2]
    error, first = np.empty_like(p), np.zeros((count, size + shape[4]), np.float32)
    for i in range(count):
        for k in range(shape[4]):
            error[i, k] = first[i, size + k] = p[i, k] - targets[i, k]
    multiply(second.T, error, to_second)
    back = product(error, transposed(from_second))
    for i in range(count):
        for k in range(shape[3]):
            back[i, k] *= ONE if second[i, k] > 0 else LEAK
    multiply(window.T, back, to_first)
    back, mean = product(back, transposed(from_first)), np.zeros(size, np.float32)
    for i in range(count):
        _accumulate(mean, back[i, 3 * size : 4 * size], np.float32(1 / count))
        if i > 0:
            _accumulate(back[i - 1, :size], back[i, size : 2 * size], ONE)
            _accumulate(back[i, :size], back[i - 1, 2 * size : 3 * size], ONE)
    to_whole[-1].fill(0)
    for i in range(count):
        for k in range(size):
            first[i, k] = (back[i, k] + mean[k]) * (ONE if window[i, k] > 0 else LEAK)
        _accumulate(to_whole[-1], first[i], ONE)
    multiply(items.T, first, to_item)
    multiply(whole.reshape(len(whole), 1), to_whole[-1:], to_whole[:-1])
    return gradient


@kernel
def _step(
    network: Array, shape: Shape, items: Array, whole: Array, seen: Pass, targets: Array, rate: float
) -> None:
    """RMSProp. The floor keeps a weight whose feature has been silent from leaping when it speaks."""
    gradient = _gradient(network, shape, items, whole, seen, targets)
    weights, squares, step = network[0], network[1], np.float32(rate)
    for k in range(len(weights)):
        squares[k] += NEWEST * (gradient[k] * gradient[k] + FLOOR - squares[k])
        weights[k] -= step * gradient[k] / np.sqrt(squares[k])


class Network(msgspec.Struct, dict=True):
    """Weights with the names of their inputs and outputs. Row 0 of `values` holds the weights, and row 1
    their mean squared gradients.

    >>> network = Network.blank(["length"], ["editor"], (4, 2), ["bad"], seed=0)
    >>> wider = network.connected(["rarity", "length"], ["editor"])
    >>> x, whole = np.array([[9, 2]], np.float32), np.ones(1, np.float32)
    >>> np.allclose(wider.forward(x, whole)[0], network.forward(x[:, 1:], whole)[0])
    True
    """

    items: tuple[str, ...]
    whole: tuple[str, ...]
    hidden: tuple[int, int]
    outputs: tuple[str, ...]
    values: Array

    @classmethod
    def blank(
        cls,
        items: Sequence[str],
        whole: Sequence[str],
        hidden: tuple[int, int],
        outputs: Sequence[str],
        seed: int,
    ) -> Network:
        shape = len(items), len(whole), *hidden, len(outputs)
        values = np.ones((2, _sizes(shape)[-1]), np.float32)
        values[0] = np.random.default_rng(seed).normal(0, FIRST_SPREAD, values.shape[1])
        for matrix in matrices(values[0], shape)[:2]:
            matrix[:, hidden[0] :] = 0
        return cls(tuple(items), tuple(whole), hidden, tuple(outputs), values)

    @cached_property
    def shape(self) -> Shape:
        return len(self.items), len(self.whole), *self.hidden, len(self.outputs)

    def connected(self, items: Sequence[str], whole: Sequence[str]) -> Network:
        """The network on other inputs. A new one starts with no effect, and one that is gone is dropped."""
        if (self.items, self.whole) == (items, whole):
            return self
        rows = []
        for values, neutral in zip(self.values, (0, 1), strict=True):
            of_items, of_whole, *later = matrices(values, self.shape)
            known = dict(zip(self.items + self.whole, [*of_items, *of_whole[:-1]], strict=True))
            inputs = [known.get(name, np.full_like(of_whole[-1], neutral)) for name in (*items, *whole)]
            rows.append(np.concatenate([*inputs, of_whole[-1], *later], axis=None))
        return Network(tuple(items), tuple(whole), self.hidden, self.outputs, np.array(rows))

    def forward(self, items: Array, whole: Array) -> Pass:
        return _forward(self.values, self.shape, items, whole)

    def learn(self, items: Array, whole: Array, seen: Pass, targets: Array, rate: float) -> None:
        """One step from the forward pass `seen`."""
        _step(self.values, self.shape, items, whole, seen, targets, rate)
