import importlib.util
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

SPEC = importlib.util.spec_from_file_location("fit_speech", Path(__file__).parents[2] / "scripts/fit_speech_decoder.py")
script = sys.modules[SPEC.name] = importlib.util.module_from_spec(SPEC)
SPEC.loader.exec_module(script)


def test_the_gradients_match_finite_differences(monkeypatch):
    monkeypatch.setattr(script, "COMPONENTS", 2)
    rng = np.random.default_rng(0)
    values = [rng.normal(0, 0.5, shape) for shape in ((5, 3), 8, (8, 3), (8, 3))]
    features, states = rng.standard_normal((30, 5)), rng.integers(4, size=30)

    def log_posterior(projection, log_weights, means, log_variances):
        densities = log_weights + norm.logpdf((features @ projection)[:, None], means, np.exp(log_variances / 2)).sum(2)
        of_states = logsumexp(densities.reshape(30, 4, 2), 2)
        return (of_states[np.arange(30), states] - logsumexp(of_states, 1)).sum()

    for index, gradient in enumerate(script._gradients(values, features, states)):
        step = rng.normal(0, 1e-6, gradient.shape)
        moved = [value + step if place == index else value for place, value in enumerate(values)]
        assert log_posterior(*moved) - log_posterior(*values) == pytest.approx((gradient * step).sum(), rel=1e-3)
