from copy import deepcopy

import numpy as np
import pytest
from sklearn.svm import SVR

from liveqe import codec
from liveqe.online.learners import network
from liveqe.online.learners.kkt import THETA
from liveqe.online.learners.mean import RunningMean
from liveqe.online.learners.osvr import OnlineSVR
from liveqe.online.learners.pa import PassiveAggressive
from liveqe.online.learners.scaler import CLIP, new_moments, scale

LEARNERS = {
    "mean": RunningMean,
    "pa": lambda: PassiveAggressive(c=0.05, epsilon=0.01),
    "osvr": lambda: OnlineSVR(c=1.0, epsilon=0.01, gamma=0.1, budget=50),
}


def samples(count, kind="plain"):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(count, 4))
    y = np.clip(0.3 + 0.2 * np.sin(x[:, 0]) + 0.05 * rng.normal(size=count), 0, 1)
    if kind == "duplicates":
        few = rng.integers(0, 12, count)
        return x[few], np.where(rng.random(count) < 0.5, y[few], y)
    if kind == "grid":
        return np.round(x[:, :2]), np.round(y * 5) / 5
    return x, np.full(count, 0.3) if kind == "constant" else y


def trained(name, count=200):
    learner = LEARNERS[name]()
    for x, y in zip(*samples(count), strict=True):
        learner.learn_one(x, float(y))
    return learner


@pytest.mark.parametrize("name", LEARNERS)
class TestEveryLearner:
    def test_starts_at_zero_and_learns(self, name):
        assert LEARNERS[name]().predict_one(np.ones(4)) == 0
        learner = trained(name)
        assert np.mean([abs(learner.predict_one(x) - y) for x, y in zip(*samples(300), strict=True)]) < 0.15

    def test_predicting_changes_nothing(self, name):
        learner = trained(name)
        before = codec.encode(learner)
        learner.predict_one(np.ones(4))
        assert codec.encode(learner) == before

    def test_a_stored_copy_goes_on_alike(self, name):
        learner = trained(name)
        copy = codec.decode(codec.encode(learner), type(learner))
        for one in (learner, copy):
            one.learn_one(np.ones(4), 0.9)
        assert copy.predict_one(np.zeros(4)) == learner.predict_one(np.zeros(4))


@pytest.mark.parametrize("name", ["pa", "osvr"])
def test_nan_is_refused_and_does_no_harm(name):
    learner = trained(name)
    before = codec.encode(learner)
    with pytest.raises(ValueError, match="finite"):
        learner.learn_one(np.array([0, np.nan, 0, 0]), 0.5)
    assert codec.encode(learner) == before


def test_pa_follows_crammers_formula():
    learner, weights = PassiveAggressive(c=0.02, epsilon=0.05), np.zeros(5)
    for x, y in zip(*samples(300), strict=True):
        features = np.r_[1, x]
        assert learner.predict_one(x) == pytest.approx(weights @ features)
        error = y - weights @ features
        weights += np.sign(error) * min(0.02, max(0, abs(error) - 0.05) / (features @ features)) * features
        learner.learn_one(x, y)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("kind", ["plain", "duplicates", "constant", "grid"])
@pytest.mark.parametrize(
    ("c", "epsilon", "budget", "count"), [(1.0, 0.05, 60, 20_000), (0.1, 0.0, 200, 600), (0.1, 0.05, 1, 30)]
)
def test_osvr_equals_libsvm(kernel, kind, c, epsilon, budget, count):
    x, y = samples(count, kind)
    online = OnlineSVR(c, epsilon, 0.3, kernel, budget)
    for n in range(1, count + 1):
        online.learn_one(x[n - 1], y[n - 1])
        if n < 12 or n % (count // 5) == 0:
            window = slice(max(0, n - budget), n)
            batch = SVR(kernel=kernel, C=c, epsilon=epsilon, gamma=0.3, tol=1e-7).fit(x[window], y[window])
            assert [online.predict_one(point) for point in x[:20]] == pytest.approx(
                batch.predict(x[:20]), abs=1e-3
            )


@pytest.mark.parametrize("kind", ["plain", "duplicates"])
def test_kkt_conditions_hold_after_every_sample(kind):
    online, labels = OnlineSVR(c=0.5, epsilon=0.03, gamma=0.3, budget=25), {}
    for n, (x, y) in enumerate(zip(*samples(300, kind), strict=True)):
        online.learn_one(x, y)
        labels[n % 25] = y
        assert online.duals[THETA].sum() == pytest.approx(0, abs=1e-7)
        for slot, label in labels.items():
            theta, residual = online.duals[THETA, slot], label - online.predict_one(online.points[slot])
            assert abs(theta) <= 0.5 + 1e-9
            assert abs(theta) > 0.5 - 1e-9 or abs(residual) <= 0.03 + 1e-6
            assert abs(theta) < 1e-9 or np.sign(theta) * residual >= 0.03 - 1e-6


def test_a_constant_feature_that_moves_is_clipped():
    moments = new_moments(1)
    for _ in range(1_000):
        scale(moments, np.zeros(1), True)
    assert scale(moments, np.ones(1), False) == CLIP


def test_the_networks_gradient_equals_finite_differences():
    rng, net = np.random.default_rng(0), network.Network.blank("abcde", "fgh", (4, 3), "ij", seed=0)
    net.values[0] = rng.normal(0, 0.5, net.values.shape[1])
    items, whole = rng.normal(size=(6, 5)).astype("f4"), rng.normal(size=3).astype("f4")
    targets = (rng.random((6, 2)) < 0.5).astype("f4")

    def loss(k, change):
        moved = deepcopy(net)
        moved.values[0, k] += change
        p = moved.forward(items, whole)[0].astype(float)
        return -np.log(np.where(targets, p, 1 - p)).sum()

    gradient = network._gradient(net.values, net.shape, items, whole, net.forward(items, whole), targets)
    assert gradient == pytest.approx(
        [(loss(k, 1e-3) - loss(k, -1e-3)) / 2e-3 for k in range(len(gradient))], abs=0.02
    )
