"""Training and scoring the language detector."""

from collections.abc import Mapping
from pathlib import Path

from treegraft.corpus.conllu import read_conllu
from treegraft.files import write_json
from treegraft.model.device import choose_device
from treegraft.model.storage import DETECTOR, load_detector, save_network
from treegraft.study import recipes
from treegraft.study.store import Store
from treegraft.training import loop
from treegraft.training.detection import Detection, Texts, confusion


def train_detector(recipe: recipes.TrainDetector, store: Store, out: Path) -> None:
    texts = _texts(dict(recipe.train), store), _texts(recipe.dev, store)
    task = Detection(*texts, recipe.settings, recipe.seed).to(choose_device())
    history = loop.train(task, store.state_file(recipe))
    save_network(task.network, out, DETECTOR)
    write_json(out / "training.json", loop.account(task, history))


def score_detector(recipe: recipes.ScoreDetector, store: Store, out: Path) -> None:
    detector = load_detector(store.path(recipe.detector), "auto")
    splits = {"dev": recipe.dev, "test": recipe.tests}
    counts = {name: confusion(detector, _texts(sets, store)) for name, sets in splits.items()}
    write_json(out / "confusion.json", counts)


def _texts(treebanks: Mapping[str, str], store: Store) -> Texts:
    return {
        language: [sentence.words() for sentence in read_conllu(store.path(ref, recipes.CORPUS))]
        for language, ref in treebanks.items()
    }
