"""Universal Dependencies parsers for languages without a treebank.

`load` opens a parser, and the other functions do what the commands of the same names do. A file is
a string or a path, and where several files are allowed, one alone will do. Wrong input raises
`InputError`.
"""

# Each function imports what it needs only when it is called, since torch alone takes seconds.

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from treegraft.support.errors import InputError, Stopped, require
from treegraft.support.files import require_new
from treegraft.support.home import cache_folder, find_model
from treegraft.support.progress import Listener, reporting_to

if TYPE_CHECKING:
    from treegraft.model.pipeline import Pipeline

__all__ = ["InputError", "Stopped", "distil", "evaluate", "load", "train", "transfer"]

File = str | PathLike[str]
Files = File | Iterable[File]
WORDS = 300_000  # of text that `distil` learns from, by default


def load(
    path: File,
    *,
    device: str = "auto",
    precision: str = "float32",
    any_tree: bool = False,
    glosses: bool = True,
    lend_from: Files = (),
    grammar: File | None = None,
) -> "Pipeline":
    """Open a model, and return a parser with the methods `parse` and `parse_text`.

    Args:
        path: A model folder, or "world" for the built-in model.
        device: "cpu", "cuda", "mps", or "auto", which takes CUDA if it works.
        precision: "float32", "bfloat16" or, on a CPU, "int8". The last two are faster, and change a
            few trees.
        any_tree: Return the likeliest tree even where it breaks a rule of UD.
        glosses: Whether the parser reads the words' glosses.
        lend_from: Word lists, lexicons or glossed texts that supply glosses for unglossed words.
        grammar: A grammar file, which replaces any that the model has.
    """
    from treegraft.model.folder import load_pipeline

    pipeline = load_pipeline(find_model(Path(path)), device, precision)
    pipeline.annotator.valid_trees &= not any_tree
    pipeline.annotator.reads_glosses &= glosses
    return pipeline.with_grammar(_path(grammar)).with_lenders(_paths(lend_from))


def train(
    treebanks: Files,
    output: File,
    *,
    dev: File | None = None,
    system: str = "biaffine",
    vectors: File | None = None,
    settings: Mapping[str, Any] | None = None,
    start: File | None = None,
    checked: bool = False,
    device: str = "auto",
    progress: Listener | None = None,
    stop: Callable[[], bool] = lambda: False,
) -> None:
    """Train a parser on a whole treebank, and save it.

    Args:
        treebanks: The training trees, as CoNLL-U files.
        output: The new folder in which the model is saved.
        dev: Trees on which the best epoch is chosen. Default: a tenth of the training trees.
        system: The name of a built-in system.
        vectors: Pretrained word vectors, as GloVe text, `.vec` or `.bin`. By default word
            embeddings are learnt.
        settings: Changes to the settings, such as `{"epochs": 30}`.
        start: A model whose shape and weights training starts from.
        checked: Whether a person has checked all the trees, even those marked as a parser's
            guesses. Otherwise such trees are refused.
        device: "cpu", "cuda", "mps", or "auto", which takes CUDA if it works.
        progress: A function that receives each message, in place of standard error.
        stop: A function that is called after each step. Once it returns true, the call raises
            `Stopped`; the same call then resumes the work.
    """
    from treegraft.methods.train import train_parser

    with _claimed(Path(output)), reporting_to(progress):
        train_parser(
            _paths(treebanks),
            Path(output),
            _path(dev),
            system,
            _path(vectors),
            settings or {},
            find_model(Path(start)) if start else None,
            checked,
            device,
            stop,
        )


def transfer(
    texts: Files,
    output: File,
    *,
    language: str,
    source: Files = (),
    also: Files = (),
    annotated: Files = (),
    parallel: Iterable[File | tuple[File, File]] = (),
    checked: bool = False,
    quick: bool = False,
    cross_validate: bool | None = None,
    glosses: bool = True,
    lend_from: Files = (),
    grammar: File | None = None,
    lines: str = "auto",
    word_chars: str = "",
    settings: Mapping[str, Any] | None = None,
    cache: File | None = None,
    dry_run: bool = False,
    device: str = "auto",
    progress: Listener | None = None,
    stop: Callable[[], bool] = lambda: False,
) -> None:
    """Make a parser for a language from its text, translations or a few trees, and save it.

    Args:
        texts: Plain text, interlinear text or CoNLL-U. They may be empty if there are `annotated`
            trees or `parallel` texts.
        output: The new folder in which the model is saved.
        language: The language's code. Any code will do.
        source: Treebanks of another language to train on, in place of starting from `world`.
        also: Treebanks of related languages to learn from too.
        annotated: Trees of the language itself.
        parallel: Translations. Each is a pair of files, the language's own side first, or one file
            that holds both sides.
        checked: Whether a person has checked all the trees, even those marked as a parser's
            guesses.
        quick: Finish sooner, with a less accurate parser.
        cross_validate: True scores the parser on all the `annotated` trees, by cross-validation,
            and False on none. By default it is scored on some of them, unless `quick`.
        glosses: Whether the parser reads the words' glosses.
        lend_from: Word lists, lexicons or glossed texts that supply glosses for unglossed words.
        grammar: A YAML file that says what the gloss labels and word classes mean in UD.
        lines: What the lines of plain text are: "sentences", "paragraphs", "wrapped" or "auto".
        word_chars: Punctuation that is part of words in the language's spelling.
        settings: Changes to the settings, such as `{"epochs": 30}`.
        cache: Where intermediate results are kept. Default: `$TREEGRAFT_CACHE`, or else the user's
            cache folder.
        dry_run: Report how the text is split and what would be done, and save nothing.
        device: "cpu", "cuda", "mps", or "auto", which takes CUDA if it works.
        progress: A function that receives each message, in place of standard error.
        stop: A function that is called after each step. Once it returns true, the call raises
            `Stopped`; the same call then resumes the work.
    """
    from treegraft.methods.transfer.inputs import Inputs
    from treegraft.methods.transfer.plan import Options
    from treegraft.methods.transfer.segmenter import inherited_segmenter
    from treegraft.methods.transfer.steps import make_parser
    from treegraft.model.nn.transformer.pretrained import reusing
    from treegraft.segmentation.layout import layout_named
    from treegraft.segmentation.words import Spelling
    from treegraft.settings import System, with_dropouts
    from treegraft.training.fine_tuning import require_same_shape

    work = cache_folder(_path(cache))
    layout = layout_named(lines)
    spelling = Spelling(language=language.lower(), word_characters=word_chars)
    changes, folder = with_dropouts(settings), None if dry_run else Path(output)
    with _claimed(Path(output), work, dry_run), reporting_to(progress), reusing():
        sources = _paths(source)
        translations = list(map(_paths, parallel))
        if translations and (sources or not glosses):
            raise InputError(
                "only the built-in model `world` learns from translations, and it reads them as "
                "glosses; leave out --source and --no-glosses"
            )
        if not sources:
            require_same_shape(changes)
        segmenter = inherited_segmenter(bool(sources), dry_run)
        files = _paths(texts), sources, _paths(also), _paths(annotated)
        wanted = System.checked({"transformer": "any", **changes}, "--set").text_sentences
        inputs = Inputs.read(
            *files,
            spelling,
            layout,
            segmenter,
            wanted or 0,
            checked,
            bool(translations),
            _path(grammar),
        )
        inputs = inputs.with_glosses(_paths(lend_from)) if glosses else inputs.without_glosses()
        if translations:
            inputs = inputs.with_translations(translations)
        make_parser(inputs, Options(quick, cross_validate, changes, device), work, folder, stop)


def distil(
    model: File,
    texts: Files,
    output: File,
    *,
    language: str | None = None,
    words: int = WORDS,
    lines: str = "auto",
    word_chars: str = "",
    settings: Mapping[str, Any] | None = None,
    cache: File | None = None,
    device: str = "auto",
    progress: Listener | None = None,
    stop: Callable[[], bool] = lambda: False,
) -> None:
    """Train a small, fast parser to imitate a large one on some text, and save it.

    Args:
        model: The folder of the large model, or "world".
        texts: Plain text, interlinear text or CoNLL-U.
        output: The new folder in which the model is saved.
        language: The text's language, which chooses the rules that split it into words.
        words: The most words of the texts to learn from.
        lines: What the lines of plain text are: "sentences", "paragraphs", "wrapped" or "auto".
        word_chars: Punctuation that is part of words in the language's spelling.
        settings: Changes to the settings, such as `{"epochs": 30}`.
        cache: Where intermediate results are kept. Default: `$TREEGRAFT_CACHE`, or else the user's
            cache folder.
        device: "cpu", "cuda", "mps", or "auto", which takes CUDA if it works.
        progress: A function that receives each message, in place of standard error.
        stop: A function that is called after each step. Once it returns true, the call raises
            `Stopped`; the same call then resumes the work.
    """
    from treegraft.methods import distilling
    from treegraft.migrations import open_store
    from treegraft.segmentation.layout import layout_named
    from treegraft.segmentation.words import Spelling
    from treegraft.settings import with_dropouts
    from treegraft.store.runner import Runner

    work = cache_folder(_path(cache))
    spelling = Spelling(language=language and language.lower(), word_characters=word_chars)
    files = find_model(Path(model)), _paths(texts), Path(output)
    with _claimed(Path(output), work), reporting_to(progress):
        runner, changes = Runner(open_store(work / "store"), device, stop), with_dropouts(settings)
        with runner.store.in_use():
            distilling.distil(*files, spelling, layout_named(lines), words, changes, runner)


def evaluate(
    gold: File,
    predicted: File | None = None,
    *,
    model: "File | Pipeline | None" = None,
    given: str | None = None,
    language: str | None = None,
    by: str | Iterable[str] = (),
    against: File | None = None,
    ignore: str | Iterable[str] = (),
    whole_labels: bool = False,
    checked: bool = False,
    device: str = "auto",
) -> dict[str, Any]:
    """Score parsed trees or a model, and return what `treegraft evaluate --json` prints.

    The result has `uas` and `las` (F1, in percent), the numbers of gold `words` and `sentences`,
    and under `metrics` the `precision`, `recall`, `f1` and `aligned_accuracy` of each metric of the
    CoNLL 2018 shared task. It has `by` and `against` if those are given.

    Args:
        gold: The correct trees, as CoNLL-U.
        predicted: The trees to score, as CoNLL-U.
        model: A model folder, "world" or a loaded parser, to score in place of `predicted`.
        given: What `model` gets from the gold file: its "text" (the default), its "words", or its
            words with their "tags" or "glosses".
        language: The text's language, which is passed to `model`.
        by: Also break the scores down by "relation", "arc-length" or "sentence-length".
        against: Other predicted trees, with which a paired bootstrap compares these.
        ignore: Leave out the words with these gold UPOS or XPOS tags.
        whole_labels: Compare relations with their subtypes.
        checked: Whether a person has checked all the trees, even those marked as a parser's
            guesses.
        device: "cpu", "cuda", "mps", or "auto", which takes CUDA if it works.
    """
    from treegraft.evaluation.files import Predictor, score_files

    source: Path | Predictor
    if predicted is not None and model is None:
        if given or language:
            raise InputError("--given and --language need a --model")
        source = Path(predicted)
    elif model is not None and predicted is None:
        from treegraft.model.blind import GIVEN, parse_blind

        require("given", [given := given or GIVEN[0]], GIVEN)
        pipeline = load(model, device=device) if isinstance(model, str | PathLike) else model
        source = partial(parse_blind, pipeline, given, language)
    else:
        raise InputError("give either a file of predicted trees or a --model")
    groupings, tags = ([names] if isinstance(names, str) else [*names] for names in (by, ignore))
    return score_files(Path(gold), source, groupings, _path(against), tags, whole_labels, checked)


@contextmanager
def _claimed(output: Path, cache: Path | None = None, dry_run: bool = False) -> Iterator[None]:
    """Check that the folder `output` can be made, and keep other commands from making it."""
    from treegraft.support.locks import exclusive_outputs

    require_new(output, cache)
    if dry_run:
        yield
        return
    with exclusive_outputs([output.resolve()]):
        require_new(output, cache)  # another command may have just ended
        yield


def _path(file: File | None) -> Path | None:
    return None if file is None else Path(file)


def _paths(files: Files) -> list[Path]:
    return [Path(files)] if isinstance(files, str | PathLike) else list(map(Path, files))
