"""Write samples of today's stored formats: `python tests/write_samples.py NAME...`.

Each name is a function here. It fills a folder, which is archived as `formats/3/<name>.tar.xz`.
A sample holds what treegraft wrote, and what it gave then. Once a format is released, its samples
are never written again.
"""

import shutil
import sys
import tarfile
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from editing import Page
from helpers import ROOT, SAMPLE, sample_file, sample_trees
from studies import Run
from typer.testing import CliRunner

import treegraft
from treegraft.apps.editor.opening import open_session
from treegraft.cli import app
from treegraft.corpus.conllu import FEATS, XPOS
from treegraft.corpus.files import write_conllu
from treegraft.jobs import translations
from treegraft.store.runner import Runner
from treegraft.study.launch import Launch
from treegraft.study.reports.plan import ReportPlan
from treegraft.support import home
from treegraft.support.files import write_lines
from treegraft.systems import SYSTEMS
from treegraft.training import fine_tuning

FORMATS = ROOT / "tests/formats"
LATEST = FORMATS / "3"
GRAMMAR = """version: 1
labels: {POP: Polite=Form}
classes: {dem: DET PronType=Dem}
clitics: [ka]
auxiliaries: [be]
linkers: [EZ]
"""
TEXT = "The team sat.\nDogs bark at night.\nThe cat is here.\nWe read it.\nIt rains.\n"


def command(*arguments):
    done = CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output


def use_tiny_world():
    """Put a tiny model that reads glosses in the place of `world`."""
    shutil.copytree(FORMATS / "2/world/pretrained/encoder", "encoder")
    settings = {"gloss_rank": 2, "precision": "float32", "epochs": 10}
    options = {"system": "world", "start": FORMATS / "2/world", "settings": settings}
    treegraft.train(sample_file("en", "dev"), Path("start"), **options)
    home.WORLD = Path("start").resolve()
    fine_tuning.AFFIX_SIZE = 4  # or these weights would be nine tenths of the sample


def finish_model(folder, text):
    """Give a model its encoder, a text, and its parse of that text."""
    command("bundle", folder)
    (folder / "given.txt").write_text(text, "utf-8")
    parsed = treegraft.load(folder).parse_text(text)
    (folder / "expected.conllu").write_text("".join(each.serialize() for each in parsed), "utf-8")


def glossed(folder):
    """A model with a grammar, a lexicon of morphemes, and word classes that punctuation lacks."""
    use_tiny_world()
    trees = []
    for tree in sample_trees()[:10]:
        classes = ["_" if tag == "PUNCT" else tag.lower() for tag in tree.tags]
        features = ["Number=Sing" if tag == "NOUN" else "_" for tag in tree.tags]
        trees.append(tree.with_columns({XPOS: classes, FEATS: features}))
    write_conllu(Path("trees.conllu"), trees)
    Path("grammar.yaml").write_text(GRAMMAR)
    write_lines(Path("words.tsv"), ["tolu\tdog", "-mi\tPL", "sepa\trun.POP"])
    options = {"grammar": "grammar.yaml", "lend_from": ["words.tsv"], "cross_validate": False}
    options |= {"annotated": ["trees.conllu"], "settings": {"precision": "float32"}}
    treegraft.transfer([], folder, language="qaa", cache="cache", **options)
    finish_model(folder, "The tolumi sepa. It is here, and we have read it.\n")


def translated(folder):
    """A model with a lexicon and a small parser from translations."""
    use_tiny_world()
    small = {"affix_size": 4, "lstm_size": 8, "arc_size": 8, "label_size": 4, "tagger_size": 8}
    SYSTEMS["translated"].defaults.update(small)
    translations.weight_for = lambda *_: 0.5  # tiny models score at random
    sides = [SAMPLE / f"parallel/en-de/sample.{code}" for code in ("de", "en")]
    options = {"cache": "cache", "settings": {"precision": "float32"}}
    treegraft.transfer([], folder, language="de", parallel=[sides], **options)
    finish_model(folder, "Der Hund ist hier, und wir haben es gelesen.\n")


def project(folder):
    """An editor's project, with an accepted, a started, a removed and a lost sentence."""
    Path("text.txt").write_text(TEXT)
    Path("grammar.yaml").write_text(GRAMMAR)
    given = folder, [Path("text.txt")], "qaa", shutil.copytree(FORMATS / "2/world", Path("start"))
    with closing(open_session(*given, grammar=Path("grammar.yaml"))) as session:
        for name in "1", "4":
            page = Page(session, name)
            for word, head in ((2, 0), (1, 2), (3, 2), (4, 2)):
                page.edit("head", word, str(head))
            page.edit("accept")
        page.progress()
        page.go("2")
        page.edit("gloss", 1, "dog-PL")
        page.edit("note", 0, "Ask again")
        page.edit("head", 1, "2")
        page.go("3")
        page.edit("remove")
        page.progress()
        kept = page.trees.read_text().split("\n\n")[:-2]  # as if a script had dropped the last
        page.trees.write_text("".join(f"{tree}\n\n" for tree in kept))
        session.project.refresh()
        session.project.settle(put_back=False)
    command("bundle", folder / "model")


def files(folder):
    """Files that treegraft reads again: marked guesses, a suggestion, and a release."""
    folder.mkdir()
    Path("text.txt").write_text(TEXT)
    model = FORMATS / "2/world"
    command("parse", model, "text.txt", "--text", "--output", folder / "parsed.conllu")
    tagged = (tree.words_only().with_tags(tree.tags) for tree in sample_trees()[:2])
    half = [each.with_tags([each.tags[0], *["_"] * (len(each) - 1)]) for each in tagged]
    write_conllu(Path("half.conllu"), half)
    command("parse", model, "half.conllu", "--output", folder / "half.conllu")
    command("suggest", model, "text.txt", "-n", 1, "--whole", "-o", folder / "suggested.conllu")
    about = "--language=en", "--licence=CC BY-SA 4.0", "--contributor=Doe, Jo", "--genre=fiction"
    command("release", sample_file("en", "dev"), *about, "-o", folder / "UD_English-Tiny")


def study(folder):
    """The store and readable folders of the study in `1/study`, beside copies of its inputs."""
    shutil.copytree(SAMPLE, "sample")
    shutil.copytree(FORMATS / "1/graft/pretrained/encoder", "encoder")
    config = (FORMATS / "1/study/study.yaml").read_text()
    Path("study.yaml").write_text(config)
    plan = ReportPlan(Launch.from_files([Path("study.yaml")]))
    Runner(plan.store).run(plan.outcomes.values())  # sooner than Snakemake
    Run(Path.cwd(), config, "results/tables/table1.tsv").succeeded()
    shutil.rmtree("results/parsers")
    folder.mkdir()
    for name in "study.yaml", "store", "results":
        shutil.move(name, folder)


if __name__ == "__main__":
    LATEST.mkdir(exist_ok=True)
    for name in sys.argv[1:]:
        with TemporaryDirectory() as scratch, chdir(scratch):
            globals()[name](Path(name))
            with tarfile.open(LATEST / f"{name}.tar.xz", "w:xz") as archive:
                archive.add(name)
