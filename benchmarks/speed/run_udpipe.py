"""UDPipe 1's parser with its default settings, on gold tags like the others."""

from collections.abc import Iterator

from ufal import udpipe
from worker import Job, Run, serve, timed


def train(job: Job) -> Iterator[Run]:
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText((job.folder / "train.conllu").read_text("utf-8"))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    none, default = udpipe.Trainer.NONE, udpipe.Trainer.DEFAULT
    options = "morphodita_parsito", sentences, udpipe.Sentences(), none, none, default
    yield timed(lambda: (job.folder / "udpipe").write_bytes(udpipe.Trainer.train(*options)))


def parse(job: Job) -> Iterator[Run]:
    model = udpipe.Model.load(str(job.folder / "udpipe"))
    none, default = udpipe.Pipeline.NONE, udpipe.Pipeline.DEFAULT
    pipeline = udpipe.Pipeline(model, "conllu", none, default, "conllu")
    given, parsed = job.folder / "dev.conllu", job.folder / "udpipe-float32.conllu"
    while True:
        yield timed(lambda: parsed.write_text(pipeline.process(given.read_text("utf-8")), "utf-8"))


if __name__ == "__main__":
    serve(train, parse)
