"""The UD features and tags that follow from a word's gloss and word class."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

import regex

from treegraft.corpus.attributes import Attributes
from treegraft.corpus.conllu import MISSING
from treegraft.corpus.glosses import NAMES, PIECES, labels_of
from treegraft.corpus.grammar import Meaning

# By feature: each label in its usual spelling, with its value if that is not the label itself.
_VALUES = {
    "Animacy": "ANIM INAN",
    "Aspect": "PFV:Perf PRF:Perf COMPL:Perf IPFV:Imp PROG HAB ITER PROSP",
    "Case": "NOM ACC ERG ABS GEN DAT LOC ABL ALL ILL INE ELA ADE INS COM BEN ESS VOC OBL:Acc",
    "Clusivity": "INCL:In EXCL:Ex",
    "Definite": "DEF INDF:Ind",
    "Degree": "DIM",
    "Deixis": "PROX MED DIST:Remt",
    "Gender": "M:Masc F:Fem N:Neut",
    "Mood": "IND IMP PROH:Imp SBJV:Sub COND:Cnd IRR OPT JUSS:Jus POT DES",
    "Number": "SG:Sing DU:Dual PL:Plur",
    "Person": "1 2 3 4",
    "Polarity": "NEG PROH:Neg",
    "Poss": "POSS:Yes",
    "PronType": "DEM",
    "Reflex": "REFL:Yes",
    "Tense": "PST:Past PRS:Pres FUT",
    "VerbForm": "INF PTCP:Part CVB:Conv NMLZ:Vnoun",
    "Voice": "PASS CAUS:Cau ANTIP",
}
_NOT_FINITE = ("VerbForm=Inf", "VerbForm=Part", "VerbForm=Conv", "VerbForm=Ger", "VerbForm=Vnoun")
# What a label rules out besides other values of its own features: features, or single values.
EXCLUDES = {
    **{"NPST": ("Tense=Past",), "NFUT": ("Tense=Fut",), "NSG": ("Number=Sing",)},
    **dict.fromkeys(["INF", "PTCP", "CVB", "NMLZ"], ("Mood",)),
    **dict.fromkeys(["IND", "SBJV", "OPT", "JUSS"], _NOT_FINITE),
    **dict.fromkeys(["IMP", "PROH"], (*_NOT_FINITE, "Tense=Past")),
}
AGREEMENT = "Person", "Number", "Gender", "Clusivity"
OBJECTS = {"OBJ", "P", "ACC"}
NOUNS = {"NOUN", "PROPN"}
SPEAKABLE = regex.compile(r"(?i)[a-z]*[aeiouy][a-z]{0,2}")  # unlike `pst` and `ipfv`


def _usual_features() -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for feature, items in _VALUES.items():
        for label, _, value in (item.partition(":") for item in items.split()):
            found[label] = (*found.get(label, ()), f"{feature}={value or label.title()}")
    return found


FEATURES = _usual_features()


class Label(NamedTuple):
    """A grammatical label in a gloss, or any other piece to which the user gives a meaning."""

    written: str
    usual: str  # its usual spelling, or empty if the user gives it other features
    meaning: Meaning


class Glossing(NamedTuple):
    """What a word's gloss says in grammatical terms.

    Small capitals are often typed in lower case, but `dem`, `nom` and `ela` are also words. Such a
    piece is a label only as an affix to another stem (`dog-erg`), or if it shares its morpheme with
    a small label that is no word (`3sg.nom`), or if the user defines it as it is written.
    """

    groups: list[list[Label]]  # by morpheme; the two sides of `1SG>3PL` are two groups
    is_lexical: bool
    doubted: list[Label]  # pieces that spell a label, and are read as words

    @classmethod
    def of(cls, misc: Attributes, meanings: Mapping[str, str]) -> "Glossing":
        """Read the gloss in a MISC cell. `meanings` are the user's, by label.

        The morphemes' glosses are read in preference to the word's, which often lacks the labels.
        """
        whole, by_morpheme = (misc.get(name, MISSING) for name in NAMES)
        if by_morpheme == MISSING != whole:
            by_morpheme = misc.get("Morf", MISSING)
        readings = [_read(gloss, meanings) for gloss in (by_morpheme, whole) if gloss != MISSING]
        groups = next((each.groups for each in readings if each.groups), [])
        return readings[0]._replace(groups=groups) if readings else cls([], False, [])

    @property
    def labels(self) -> list[Label]:
        return [label for group in self.groups for label in group]

    @property
    def upos(self) -> str:
        """The tag that the labels give, or an empty string. An affix gives its word none."""
        tags = {label.meaning.upos for label in self.labels} - {""}
        return tags.pop() if len(tags) == 1 and not self.is_lexical else ""

    def features(self, upos: str) -> Iterator[str]:
        """Yield the features of a word with this tag.

        On a lexical word, the agreement with a possessor or an object goes into a layer of its own,
        as in `Number[psor]`.
        """
        for group in self.groups:
            layer = _layer({label.usual for label in group}, upos) if self.is_lexical else ""
            for label in group:
                for feature in label.meaning.features:
                    name, _, value = feature.partition("=")
                    if label.usual and name in AGREEMENT:
                        yield f"{name}{layer}={value}"
                    elif not (label.usual and layer and name in ("Poss", "Case")):
                        yield feature

    @property
    def excluded(self) -> set[str]:
        return {each for label in self.labels for each in EXCLUDES.get(label.usual, ())}


def doubted_labels(
    cells: Iterable[Attributes], meanings: Mapping[str, str]
) -> list[tuple[Label, int]]:
    """Count the glosses in MISC cells that are read as words, but would give features as labels."""
    found = (label for misc in cells for label in Glossing.of(misc, meanings).doubted)
    return Counter(label for label in found if label.meaning.features).most_common()


def _layer(labels: Collection[str], upos: str) -> str:
    if not any(map(str.isdecimal, labels)):
        return ""
    if ">" in labels or OBJECTS.intersection(labels):
        return "" if upos in NOUNS and "ACC" in labels else "[obj]"
    return "[psor]" if "POSS" in labels or upos in NOUNS else ""


class _Piece(NamedTuple):
    written: str
    usual: list[str]  # the labels that it spells
    may_be_word: bool  # in the language of the glosses, as `dem` is in German


def _read(gloss: str, meanings: Mapping[str, str]) -> Glossing:
    morphemes = list(_morphemes(gloss, meanings))
    has_stem = [any(_is_stem(piece, meanings) for piece in pieces) for _, pieces in morphemes]
    groups, is_lexical, doubted = list[list[Label]](), False, list[Label]()
    for (border, pieces), is_stem in zip(morphemes, has_stem, strict=True):
        is_affix = any(has_stem) and not is_stem
        is_among_labels = any(
            piece.usual and not (piece.may_be_word or piece.written.isupper()) for piece in pieces
        )
        group: list[Label] = []
        for written, usual, may_be_word in pieces:
            found = list(_labels(written, usual, meanings))
            if may_be_word and not (is_affix or is_among_labels or written in meanings):
                doubted += [label._replace(written=written) for label in found]
                found = []
            group += found
            is_lexical |= not found and any(map(str.isalnum, written))
        if group and border == ">" and "<" not in gloss:  # rather than the end of an infix
            group.append(Label("", ">", Meaning("", ())))
        if group:
            groups.append(group)
    return Glossing(groups, is_lexical, doubted)


def _morphemes(gloss: str, meanings: Mapping[str, str]) -> Iterator[tuple[str, list[_Piece]]]:
    """Yield the border before each morpheme of a gloss, and the morpheme's pieces."""
    is_alone, follows_label, place = len(PIECES.findall(gloss)) == 1, False, 0
    for border, morpheme in regex.findall(r"(^|[-=~<>])([^-=~<>]+)", gloss):
        pieces = []
        for written in [morpheme] if morpheme in meanings else PIECES.findall(morpheme):
            usual = labels_of(written, place, is_alone, follows_label)
            is_cased_as_word = written.islower() or (written.istitle() and place == 0)
            may_be_word = bool(usual and is_cased_as_word and SPEAKABLE.fullmatch(written))
            pieces.append(_Piece(written, usual, may_be_word))
            follows_label, place = follows_label or bool(usual) or written in meanings, place + 1
        yield border, pieces


def _is_stem(piece: _Piece, meanings: Mapping[str, str]) -> bool:
    return not (piece.usual or piece.written in meanings) and any(map(str.isalnum, piece.written))


def _labels(piece: str, usual: list[str], meanings: Mapping[str, str]) -> Iterator[Label]:
    """Yield the labels in a piece such as `3SG`. The user may define it whole, or its parts."""
    if not usual:
        if piece in meanings and not piece.isdecimal():  # a number alone is a numeral
            yield Label(piece, "", Meaning.of(meanings[piece]))
        return
    whole = next((each for each in (piece, piece.upper()) if each in meanings), None)
    if whole and len(usual) > 1:
        yield Label(whole, "", Meaning.of(meanings[whole]))
        return
    for label in usual:
        ours = FEATURES.get(label, ())
        if (name := whole or label) in meanings:
            theirs = Meaning.of(meanings[name])
            yield Label(name, label if theirs.features == ours else "", theirs)
        else:
            is_as_written = len(usual) == 1 and not piece.islower()
            yield Label(piece if is_as_written else label, label, Meaning("", ours))


def merged(guess: str, stated: Iterable[str], excluded: Collection[str] = ()) -> str:
    """Return a FEATS cell with the `stated` features, and those of `guess` that agree with them.

    Several stated values of one feature are all kept, as in `Case=Erg,Gen`.
    """
    values = defaultdict[str, set[str]](set)
    for name, _, value in (feature.partition("=") for feature in stated):
        values[name].add(value)
    kept = [
        feature
        for feature in Attributes(guess).entries
        if (name := feature.partition("=")[0]) not in values
        if name not in excluded and feature not in excluded
    ]
    own = [f"{name}={','.join(sorted(each, key=str.lower))}" for name, each in values.items()]
    return str(Attributes("|".join(kept + own) or MISSING).in_order())
