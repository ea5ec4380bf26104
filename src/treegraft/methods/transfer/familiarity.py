"""Whether an encoder has seen a language, judged by how it spells the text."""

from collections import Counter
from collections.abc import Iterable
from statistics import fmean
from typing import Any, NamedTuple
from unicodedata import normalize

from treegraft.corpus.conllu import Sentence

COMMONEST = 100
# docs/your-language.md has the shares that these lie between.
FEWEST_WHOLE, MOST_UNKNOWN = 0.6, 0.05


class Familiarity(NamedTuple):
    whole: float  # the share of the commonest words that are one subword
    unknown: float  # the share of all words that have a character without a subword

    @property
    def seen(self) -> bool:
        return self.whole >= FEWEST_WHOLE and self.unknown <= MOST_UNKNOWN

    def __str__(self) -> str:
        facts = (
            f"it knows {self.whole:.0%} of the commonest words whole, "
            f"and cannot spell {self.unknown:.0%} of all words"
        )
        if self.seen:
            return f"The encoder seems to have seen this language: {facts}."
        return (
            f"The encoder seems never to have seen this language: {facts}. From text alone, most "
            "arcs will be wrong. What helps most is to correct 50 sentences or more: see "
            "`treegraft suggest` and --annotated. A related language as --source may help too."
        )


def familiarity(sentences: Iterable[Sentence], tokenizer: Any) -> Familiarity:
    """Names are left out where they can be told, since every language has strange ones."""
    forms = (normalize("NFC", form) for sentence in sentences for form in sentence.forms)
    counts = Counter(form for form in forms if any(map(str.isalpha, form)))
    plain = {word: n for word, n in counts.most_common() if not word[0].isupper()} or counts
    if not plain:
        return Familiarity(0, 0)
    subwords = tokenizer(list(plain), add_special_tokens=False)["input_ids"]
    unknown = [tokenizer.unk_token_id in pieces for pieces in subwords]
    whole = [len(ids) == 1 and not lost for ids, lost in zip(subwords, unknown, strict=True)]
    return Familiarity(fmean(whole[:COMMONEST]), fmean(unknown, plain.values()))
