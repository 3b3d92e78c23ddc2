import shutil
import warnings

import pytest

import pliant
from scenes.zoo import Zoo


@pytest.fixture(scope="session")
def zoo(tmp_path_factory):
    with warnings.catch_warnings(action="ignore", category=pliant.SceneWarning):
        return Zoo.make(tmp_path_factory.mktemp("zoo"))


@pytest.fixture
def folder(zoo, tmp_path):
    """A copy of its results, which a test may change."""
    return shutil.copytree(zoo.home / "out", tmp_path / "run é")
