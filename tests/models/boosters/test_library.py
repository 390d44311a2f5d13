from importlib.machinery import ModuleSpec

import lightgbm
import numpy as np
import pytest

from gpu_forensics.models.boosters import library
from gpu_forensics.models.boosters.library import Booster
from gpu_forensics.models.storage.folder import SHIPPED


@pytest.mark.parametrize("part", ["ranker", "classifier"])
def test_c_library_predicts_as_the_python_package_does(part):
    [path] = SHIPPED.glob(f"{part}-*.txt")
    theirs = lightgbm.Booster(model_file=path)
    rows = np.random.default_rng(0).choice([0, 0, 0.5, 1, np.nan], (20, theirs.num_feature()))
    ours = Booster(path.read_text()).predict(rows)
    assert np.allclose(ours, theirs.predict(rows).reshape(ours.shape))


@pytest.fixture
def package(tmp_path, monkeypatch):
    folder = tmp_path / "lib/python3.11/site-packages/lightgbm"
    (folder / "lib").mkdir(parents=True)
    spec = ModuleSpec("lightgbm", None, origin=str(folder / "__init__.py"))
    monkeypatch.setattr(library, "find_spec", lambda _: spec)
    monkeypatch.setattr(library.sys, "prefix", str(tmp_path / "venv"))
    return folder


def test_the_library_is_found_where_conda_forge_and_pypi_keep_it(package, tmp_path):
    for file in (tmp_path / "lib/lib_lightgbm.so", package / "lib/lib_lightgbm.dylib"):
        file.touch()
        assert library.library_file() == file


def test_a_missing_library_is_named(package):
    with pytest.raises(library.ModelError, match="lib_lightgbm, is not in"):
        library.library_file()
