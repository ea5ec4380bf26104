"""What the editor's parser learns, and in what order."""

from contextlib import closing
from threading import Event

from editing import Page
from helpers import sample_trees, unpacked

import treegraft
from treegraft.apps.editor import learner
from treegraft.apps.editor.opening import open_session
from treegraft.corpus.conllu import HEAD
from treegraft.corpus.files import write_conllu
from treegraft.model.components.projected_parser import ProjectedParser
from treegraft.model.nn.corpus import Corpus
from treegraft.model.nn.ensemble import Ensemble


def test_a_correction_waits_for_no_other_tree(tagging_model, tmp_path, monkeypatch):
    new, *trees = sample_trees("en", "dev")[:16]
    write_conllu(text := tmp_path / "text.conllu", [new.words_only(), *trees])
    started, accepted, finished, train_member = Event(), Event(), [], learner.train_member

    def train(corpora, *arguments, **options):
        started.set()
        accepted.wait(60)
        result = train_member(corpora, *arguments, **options)
        finished.append([corpora[0].words(index) for index in range(len(corpora[0]))])
        return result

    monkeypatch.setattr(learner, "train_member", train)
    with closing(open_session(tmp_path / "project", [text], "en", tagging_model)) as session:
        assert started.wait(60)
        page = Page(session, new.comment("sent_id"))
        page.edit("accept")
        accepted.set()
        assert page.progress()["learnt"] == 1
        assert min(map(session.learner.passes, session.entries())) >= learner.PASSES
    first = [list(words) for words in finished[0]]
    assert first.count(new.forms) == learner.PASSES_A_ROUND
    assert len(first) < 3 * learner.PASSES_A_ROUND


def test_the_small_parser_from_translations_learns_the_trees_too(tmp_path):
    model = unpacked("translated", tmp_path)
    trees = sample_trees("en", "dev")[:5]
    write_conllu(text := tmp_path / "text.conllu", trees)

    def gold_arcs_score(folder):
        (small,) = (c for c in treegraft.load(folder).components if isinstance(c, ProjectedParser))
        read = Corpus.of([small.lexicon.as_spelt(tree.words_only()) for tree in trees])
        return sum(
            scores[HEAD].arcs[word, head]
            for tree, scores in zip(trees, Ensemble([small.network]).scores(read), strict=True)
            for word, head in enumerate(tree.heads, 1)
        )

    given = tmp_path / "project", [text], "de", model
    with closing(open_session(*given, learns=False)) as session:
        assert session.learner.learn(session.entries(), lambda: False)
    assert gold_arcs_score(session.learner.folder) > gold_arcs_score(model)
