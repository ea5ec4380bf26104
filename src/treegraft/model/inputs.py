"""What a word says by itself: its vector, spelling and UPOS tag (section 3), and its language."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from treegraft.model.batches import NO_CHARACTER, Batch
from treegraft.model.dropout import drop_positions
from treegraft.model.vocabulary import UNKNOWN, Vocabularies
from treegraft.settings import ModelSettings

VECTOR_LENGTH = 4.0  # about that of GloVe and fastText vectors
AFFIX_SCALE = 8.0  # so that an affix which is seen a few times is learnt in few steps
AFFIX_DROPOUT = 0.25  # a new word has only some known affixes


class CharacterCNN(nn.Module):
    def __init__(self, characters: int, settings: ModelSettings) -> None:
        super().__init__()
        self.window = settings.character_window
        self.embedding = nn.Embedding(characters + 1, settings.character_size)
        self.filters = nn.Linear(settings.character_size, self.window * settings.character_filters)

    def forward(self, spellings: Tensor) -> Tensor:
        """`[type, filter]` from `[type, character]`.

        A convolution over embeddings is a sum of table lookups, one for each place in the window,
        and the alphabet is far smaller than a batch's text.
        """
        tables = functional.pad(self.filters(self.embedding.weight), (0, 0, 1, 0))
        margin = self.window - 1
        padded = functional.pad(spellings - NO_CHARACTER, (margin, margin))
        windows = padded.unfold(1, self.window, 1)  # [type, start, place]
        rows = windows * self.window + torch.arange(self.window, device=spellings.device)
        table = tables.reshape(len(tables) * self.window, -1)
        responses = functional.embedding_bag(rows.flatten(0, 1), table, mode="sum")
        responses = responses.unflatten(0, rows.shape[:2])
        outside = ~windows.bool().any(dim=2, keepdim=True)
        responses.masked_fill_(outside, -torch.inf)
        # `max` also finds the places, which makes it slower and its gradient faster.
        return (responses.max(dim=1).values if self.training else responses.amax(dim=1)).tanh()


class Affixes(nn.Module):
    """The sum of a word's affixes. A few trees of an unseen language suffice to train it."""

    def __init__(self, affixes: int, size: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(0.02 * torch.randn(affixes + 1, size))

    def forward(self, affixes: Tensor) -> Tensor:
        """`[type, size]` from `[type, affix]`."""
        known = (affixes != UNKNOWN).to(self.weight.dtype)
        shares = AFFIX_SCALE * functional.dropout(known, AFFIX_DROPOUT, self.training)
        return functional.embedding_bag(affixes, self.weight, mode="sum", per_sample_weights=shares)


class WordInputs(nn.Module):
    """Gives `[batch, position, size]`. No position depends on another, or on its place."""

    def __init__(
        self, settings: ModelSettings, vocabularies: Vocabularies, vector_size: int
    ) -> None:
        super().__init__()
        self.dropout = settings.embedding_dropout
        self.words = self.characters = self.affixes = self.tags = self.languages = None
        if settings.word_size:
            self.words = nn.Embedding(len(vocabularies.words) + 1, settings.word_size)
            nn.init.normal_(self.words.weight, std=settings.word_size**-0.5)
        if settings.character_size:
            self.characters = CharacterCNN(len(vocabularies.characters), settings)
        if settings.affix_size:
            self.affixes = Affixes(len(vocabularies.affixes), settings.affix_size)
        if settings.upos_size:
            self.tags = nn.Embedding(len(vocabularies.tags) + 1, settings.upos_size, UNKNOWN)
        language_size = settings.language_size if vocabularies.languages else 0
        if language_size:
            self.languages = nn.Embedding(len(vocabularies.languages) + 1, language_size)
            nn.init.normal_(self.languages.weight, std=language_size**-0.5)
        filters = settings.character_filters if self.characters else 0
        by_form = vector_size, settings.word_size, filters, settings.affix_size
        self.sizes = [size for size in (*by_form, settings.upos_size, language_size) if size]
        self.size = sum(self.sizes)
        self.form_size = sum(by_form)  # the first so many depend on the form alone
        self.root = nn.Parameter(torch.randn(self.size))

    def forward(self, batch: Batch, singleton_dropout: float = 0.0) -> Tensor:
        """With `singleton_dropout`, words seen once sometimes stand in for unknown words."""
        known = torch.ones_like(batch.singletons)
        if singleton_dropout:
            known = ~batch.singletons | (
                torch.rand(len(known), device=known.device) >= singleton_dropout
            )
        by_type = []
        if batch.vectors is not None:
            # A projected vector is a mean, so it is shorter than the English ones it comes from.
            by_type.append(VECTOR_LENGTH * functional.normalize(batch.vectors) * known[:, None])
        if self.words:
            by_type.append(self.words(batch.words.where(known, UNKNOWN)))
        if self.characters:
            by_type.append(self.characters(batch.spellings))
        if self.affixes:
            by_type.append(self.affixes(batch.affixes))
        parts = [functional.embedding(batch.types, part) for part in by_type]
        if self.tags:
            parts.append(self.tags(batch.tags))
        if self.languages:
            parts.append(self.languages(batch.languages[:, None].expand_as(batch.tags)))
        if not parts:
            return self.root.expand(*batch.types.shape, 0)
        words = torch.cat(parts, dim=2)[:, 1:]
        return torch.cat([self.root.expand(len(words), 1, -1), words], dim=1)

    def drop(self, inputs: Tensor) -> Tensor:
        """Drop each kind of input on its own, so that the others learn to stand in for it."""
        parts = inputs.split(self.sizes or [0], dim=2)
        return torch.cat([drop_positions(part, self.dropout, self.training) for part in parts], 2)
