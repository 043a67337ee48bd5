import os
import random

import pytest
from oracle import Oracle


@pytest.fixture(scope="session")
def oracle(keelson, tmp_path_factory):
    return Oracle(keelson.with_name("template-probe"), tmp_path_factory.mktemp("oracle"))


@pytest.fixture
def rng(request):
    """The same cases on every run; KEELSON_SEED picks others."""
    return random.Random(os.environ.get("KEELSON_SEED", "") + request.node.name)
