import pytest
from program import DATA

from study import Study


@pytest.fixture(scope="session")
def data():
    """The folder of real public data, which is not part of the repository."""
    if not DATA.is_dir():
        pytest.skip(f"no real data in {DATA}; set RUNNEL_DATA to its folder")
    return DATA


@pytest.fixture(scope="session")
def small_study(tmp_path_factory):
    return Study(tmp_path_factory.mktemp("study"))
