"""The order in which the editor's parser learns."""

from contextlib import closing
from threading import Event

from editing import Page
from helpers import sample_trees

from treegraft.apps.editor import learner
from treegraft.apps.editor.opening import open_session
from treegraft.corpus.files import write_conllu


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
