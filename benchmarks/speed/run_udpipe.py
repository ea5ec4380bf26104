"""UDPipe 1's side."""

from collections.abc import Callable, Iterator
from pathlib import Path

from ufal import udpipe
from worker import Job, Run, serve, timed

# For the tokeniser, tagger and parser: as much training as fits the time that `distil` takes.
AS_LONG = "epochs=10", "iterations=6", "iterations=5"


def _read(path: Path) -> udpipe.Sentences:
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(path.read_text("utf-8"))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    return sentences


def _trained(job: Job, held_out: udpipe.Sentences, *parts: str) -> Run:
    options = "morphodita_parsito", _read(job.folder / "train.conllu"), held_out, *parts
    return timed(lambda: (job.folder / "udpipe").write_bytes(udpipe.Trainer.train(*options)))


def train(job: Job) -> Iterator[Run]:
    """Its parser with the default settings, on gold tags like the others."""
    none = udpipe.Trainer.NONE
    yield _trained(job, udpipe.Sentences(), none, none, udpipe.Trainer.DEFAULT)


def train_distilled(job: Job) -> Iterator[Run]:
    yield _trained(job, _read(job.folder / "dev.conllu"), *AS_LONG)


def annotate(
    folder: Path, form: str, given: Path, parsed: Path, tagger: str = udpipe.Pipeline.DEFAULT
) -> Callable[[], object]:
    """A function that parses the file, with the model loaded."""
    model = udpipe.Model.load(str(folder / "udpipe"))

    def work() -> None:  # it holds the model, which a pipeline does not keep alive
        pipeline = udpipe.Pipeline(model, form, tagger, udpipe.Pipeline.DEFAULT, "conllu")
        parsed.write_text(pipeline.process(given.read_text("utf-8")), "utf-8")

    return work


def parse_distilled(job: Job) -> Iterator[Run]:
    files = job.folder / "raw.txt", job.folder / "distilled-udpipe.conllu"
    work = annotate(job.folder, "tokenize", *files)
    while True:
        yield timed(work)


def parse(job: Job) -> Iterator[Run]:
    files = job.folder / "dev.conllu", job.folder / "udpipe-float32.conllu"
    work = annotate(job.folder, "conllu", *files, tagger=udpipe.Pipeline.NONE)
    while True:
        yield timed(work)


if __name__ == "__main__":
    serve(train_distilled, parse_distilled, train, parse)
