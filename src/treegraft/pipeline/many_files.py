"""Parsing files into files, so that an interruption loses only the last few seconds."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO
from zlib import crc32

from treegraft.corpus.conllu import Sentence, as_given, is_conllu
from treegraft.corpus.surface import tokens_of
from treegraft.errors import InputError
from treegraft.files import OPENERS, STDIN, read_lines, remove_partials, write_json
from treegraft.progress import report, track
from treegraft.record import Record

Stream = Callable[[Iterable[Sentence]], Iterator[Sentence]]


def _size(sentence: Sentence, is_text: bool) -> int:
    return sum(len(token.form) for token in tokens_of(sentence)) if is_text else len(sentence)


def tracked(files: Sequence[Path], is_text: bool, done: int = 0) -> Stream:
    """Shows the progress through these files: in characters of text, or else in words."""
    total = None
    if all(file.is_file() and (is_text or is_conllu(file)) for file in files):
        lines = (line for file in files for line in read_lines(file))
        with suppress(InputError):  # the reader will say more exactly what is wrong
            if is_text:
                total = sum(len(word) for line in lines for word in line.split()) - done
            else:
                total = sum(line.partition("\t")[0].isdecimal() for line in lines) - done
    unit = "characters" if is_text else "words"
    return lambda sentences: track(sentences, unit, total, lambda s: _size(s, is_text))


class _State(Record):
    format_version: int = 1
    call: str  # a digest of the model, the files and the options
    file: int = 0  # the one that is being parsed
    sentences: int = 0  # of it, that are written
    size: int = 0  # of its output then, in bytes
    checksum: int = 0  # of those
    done: int = 0  # in all, as `tracked` counts


class Outputs:
    """They have hidden names until all are whole, and a note beside them says how far they are."""

    def __init__(
        self, files: Sequence[Path], output: Path, model: Path, options: Mapping[str, object]
    ) -> None:
        for file in (file for file in files if file == STDIN or not file.is_file()):
            cause = "is not a file" if file == STDIN or file.exists() else "there is no such file"
            raise InputError(f"{file}: {cause}; --output needs files that it can read again")
        self.files, one = files, is_conllu(output) and not output.is_dir()
        if one and output.suffix in OPENERS:
            raise InputError(f"{output}: --output writes plain files; compress it afterwards")
        self.targets = [output if one else output / _name(file) for file in files]
        for target, count in Counter(self.targets).most_common(1):
            if count > 1 and not one:
                raise InputError(f"two of the files would be written to {target}; rename one")
        self._is_text, self._note = bool(options["text"]), _hidden(self.targets[0], "progress")
        self.state = _State(call=_digest([*files, *sorted(model.glob("*.*"))], options))
        with suppress(FileNotFoundError, ValueError):
            stored = _State.model_validate_json(self._note.read_bytes())
            if stored.call == self.state.call and self._holds(stored):
                self.state = stored
                report("Going on from where this command was stopped.")
        for target in self.targets if self.state.file < len(files) else ():
            if target.exists():
                raise InputError(f"{target}: exists already; remove it, or choose another --output")

    def _holds(self, state: _State) -> bool:
        """Whether what it says was written is still there."""
        earlier = self.targets[: state.file]
        if not all(_hidden(target).exists() or target.exists() for target in earlier):
            return False
        if not state.size:
            return True
        checksum, left = 0, state.size
        with _hidden(self.targets[state.file]).open("rb") as file:
            while block := file.read(min(left, 1 << 20)):
                checksum, left = crc32(block, checksum), left - len(block)
        return not left and checksum == state.checksum

    def write(
        self,
        read: Callable[[Path], Iterator[Sentence]],
        annotate: Stream,
        in_chunks: Callable[[Iterable[Sentence]], Iterator[list[Sentence]]],
    ) -> Iterator[Sentence]:
        """Gives the trees as it goes. Its chunks are those of an unbroken run."""
        self.targets[0].parent.mkdir(parents=True, exist_ok=True)
        remove_partials(self._note)
        while (number := self.state.file) < len(self.files):
            with _hidden(self.targets[number]).open("ab") as file:
                file.truncate(self.state.size)
                sentences = islice(read(self.files[number]), self.state.sentences, None)
                for chunk in in_chunks(sentences):
                    yield from self._append(list(annotate(chunk)), file)
            goes_on = self.targets[number + 1 : number + 2] == [self.targets[number]]
            self._save(
                file=number + 1, sentences=0, **{} if goes_on else {"size": 0, "checksum": 0}
            )
        for target in dict.fromkeys(self.targets):
            if _hidden(target).exists():
                _hidden(target).replace(target)
        self._note.unlink()

    def _append(self, trees: list[Sentence], file: BinaryIO) -> list[Sentence]:
        state = self.state
        text = "".join(as_given(trees, goes_on=bool(state.sentences))).encode()
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
        self._save(
            sentences=state.sentences + len(trees),
            size=state.size + len(text),
            checksum=crc32(text, state.checksum),
            done=state.done + sum(_size(tree, self._is_text) for tree in trees),
        )
        return trees

    def _save(self, **changes: int) -> None:
        self.state = self.state.model_copy(update=changes)
        write_json(self._note, self.state.model_dump())


def _name(file: Path) -> str:
    plain = file.with_suffix("") if file.suffix in OPENERS else file
    return plain.name if is_conllu(plain) else f"{plain.stem}.conllu"


def _hidden(target: Path, ending: str = "part") -> Path:
    return target.with_name(f".{target.name}.{ending}")


def _digest(files: Iterable[Path], options: Mapping[str, object]) -> str:
    found = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(ascii([found, sorted(options.items())]).encode()).hexdigest()[:20]
