import pytest
import torch
from helpers import NO_VECTORS, SHARED, TINY, make_transformer, sample_file
from hypothesis import settings

from treegraft.settings import MemberSettings
from treegraft.training.single import train_parser

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the real data in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def transformer(tmp_path_factory):
    return make_transformer(tmp_path_factory.mktemp("transformer"))


@pytest.fixture(scope="session")
def model(tmp_path_factory, transformer):
    """A model folder with every kind of input."""
    folder = tmp_path_factory.mktemp("model")
    vectors = folder / "vectors.txt"
    vectors.write_text("the 1 0 0\nof 0 1 0\n. 0 0 1\n")
    settings = MemberSettings(
        **TINY | NO_VECTORS | {"word_vectors": True, "epochs": 4},
        transformer=str(transformer),
        transformer_layers=(1, 2),
    )
    files = [sample_file("en", "train")], sample_file("en", "dev"), vectors
    train_parser(*files, settings, folder / "it's a model", "cpu")
    return folder / "it's a model"
