"""The neural models, for the tests that need them."""

from functools import cache
from pathlib import Path

import pytest

from castlist.models.inference.network import Network
from castlist.steps import hub
from support.media import SHARED

MODELS_DIR = str(SHARED / "models")
NO_MODELS = "needs the neural models: run `castlist models --prefetch`"


@cache
def _files():
    try:
        # With no copies beside the checkout, tests use what is in the cache and download nothing.
        get = hub.fetch if Path(MODELS_DIR).is_dir() else hub.find
        files = [get(model, MODELS_DIR) for model in hub.MODELS]
    except hub.ModelUnavailableError:
        return None
    return {file.role: file.uri for file in files} if all(files) else None


def has_models():
    return _files() is not None


needs_models = pytest.mark.skipif(not has_models(), reason=NO_MODELS)


def model_path(role):
    if not has_models():
        pytest.skip(NO_MODELS)
    return _files()[role]


def network(role, precision="f32"):
    return Network(model_path(role), precision, role)


def shared_data(name):
    if not (SHARED / "data" / name).exists():
        pytest.skip(f"needs ../shared/data/{name}")
    return SHARED / "data" / name
