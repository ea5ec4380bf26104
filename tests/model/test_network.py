"""The network's parts against plain reference forms."""

import json
import shutil

import numpy as np
import pytest
import torch
from helpers import TINY, conllu_of, sentences_in
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import nn
from transformers import (
    AutoConfig,
    AutoModel,
    AutoTokenizer,
    BertConfig,
    BertModel,
    BertTokenizer,
    ModernBertConfig,
    RobertaConfig,
    RobertaTokenizer,
    XLNetConfig,
    XLNetModel,
    XLNetTokenizer,
)

from treegraft import InputError
from treegraft.model.nn.batches import MAX_ARCS, Batch, group_by_length
from treegraft.model.nn.corpus import Corpus
from treegraft.model.nn.encoders.lstm import LSTM, STEPPED_FROM, BiLSTM
from treegraft.model.nn.heads.graph import LabelScorer
from treegraft.model.nn.inputs.spelling import NO_CHARACTER, CharacterCNN
from treegraft.model.nn.precision import round_to_bfloat16
from treegraft.model.nn.transformer.characters import Subwords
from treegraft.model.nn.transformer.tokeniser import LibraryBackend
from treegraft.model.nn.transformer.unigram import Unigram
from treegraft.model.nn.transformer.words import Transformer
from treegraft.settings import FeatureSource, MemberSettings
from treegraft.support.files import read_json

SETTINGS = MemberSettings(**TINY | {"lstm_layers": 2})


@pytest.mark.parametrize("size", [24, STEPPED_FROM])
@torch.no_grad()
def test_bilstm_equals_torchs_on_each_unpadded_sentence(size):
    ours = BiLSTM(5, SETTINGS.model_copy(update={"lstm_size": size})).eval()
    theirs = nn.LSTM(5, size, 2, bidirectional=True)
    for suffix, layers in (("", ours.forwards), ("_reverse", ours.backwards)):
        for n, layer in enumerate(layers):
            nn.init.normal_(layer.bias)
            getattr(theirs, f"weight_ih_l{n}{suffix}").data = layer.input_weight
            getattr(theirs, f"weight_hh_l{n}{suffix}").data = layer.state_weight
            getattr(theirs, f"bias_ih_l{n}{suffix}").data = layer.bias
            nn.init.zeros_(getattr(theirs, f"bias_hh_l{n}{suffix}"))
    x, lengths = torch.randn(4, 7, 5), torch.tensor([4, 7, 2, 4])
    for sentence, states, length in zip(x, ours(x, lengths), lengths, strict=True):
        torch.testing.assert_close(states[:length], theirs(sentence[:length])[0])


def test_the_lstm_that_drops_states_has_the_fused_ones_gradients():
    layer = LSTM(30, 24, MemberSettings(recurrent_dropout=1e-9))
    x, start = torch.randn(4, 6, 30).requires_grad_(), torch.randn(4, 24).requires_grad_()

    def gradients(form):
        layer.dropout_on = form
        return torch.autograd.grad(layer(x, start).sin().sum(), [x, start, *layer.parameters()])

    torch.testing.assert_close(gradients("states"), gradients("weights"), atol=1e-4, rtol=1e-4)


def test_missing_features_count_as_zeros():
    lstm, x = LSTM(8, 4, SETTINGS).eval(), torch.randn(2, 5, 6)
    torch.testing.assert_close(lstm(x), lstm(nn.functional.pad(x, (0, 2))))


@pytest.mark.parametrize(("form", "same_for_all"), [("weights", True), ("states", False)])
def test_recurrent_dropout(form, same_for_all):
    lstm = LSTM(3, 32, MemberSettings(recurrent_dropout_on=form))
    x = torch.randn(1, 6, 3).repeat(2, 1, 1)
    dropped, plain = lstm.train()(x), lstm.eval()(x)
    torch.testing.assert_close(dropped[:, 0], plain[:, 0])  # no state yet to drop
    assert not torch.allclose(dropped[:, 1:], plain[:, 1:])
    assert torch.allclose(dropped[0], dropped[1]) == same_for_all
    lstm.dropout = 1e-9
    torch.testing.assert_close(lstm.train()(x), plain)


def test_character_cnn_is_a_convolution_that_ignores_padding():
    cnn, words = (
        CharacterCNN(tuple("abcdefghi"), size=8, filters=8, window=3),
        [[1, 2, 0, 9, 4], [3]],
    )
    nn.init.zeros_(cnn.filters.bias)
    kernel = cnn.filters.weight.view(3, SETTINGS.character_filters, -1).permute(1, 2, 0)
    padded = torch.tensor([word + [NO_CHARACTER] * (7 - len(word)) for word in words])
    ours = cnn(Batch({"characters": padded}))
    for word, result in zip(words, ours, strict=True):
        responses = nn.functional.conv1d(cnn.embedding(torch.tensor(word)).T, kernel, padding=2)
        torch.testing.assert_close(result, responses.amax(dim=1).tanh())


def test_labels_of_chosen_arcs_equal_those_among_all_arcs():
    scorer, states = LabelScorer(6, 4, 5, 0.0), torch.randn(2, 3, 6)
    nn.init.normal_(scorer.bilinear.weight)
    heads = torch.tensor([[0, 2, 0], [0, 0, 1]])
    as_head, as_dependent = scorer.roles(states)
    weight = scorer.bilinear.weight.view(5, 5, 5)
    every = torch.einsum("bdi,lji,bhj->bdhl", as_dependent, weight, as_head).log_softmax(3)
    expected = every[torch.arange(2)[:, None], torch.arange(3), heads]
    torch.testing.assert_close(scorer(states, heads), expected)


@given(st.lists(st.integers(2, 60) | st.just(1001), max_size=60), st.booleans())
def test_batches_hold_each_sentence_once_and_keep_their_budget(lengths, shuffled):
    lengths = np.array(lengths, np.int64)
    groups = group_by_length(lengths, 3500, 8, np.random.default_rng(0) if shuffled else None)
    assert sorted(index for group in groups for index in group) == list(range(len(lengths)))
    for group in groups:
        longest = lengths[group].max()
        assert len(group) <= 8
        assert len(group) * longest <= 3500
        assert len(group) * longest**2 <= MAX_ARCS


def features(transformer, *sentences, layers=(1, 2)):
    model = Transformer(FeatureSource(transformer=str(transformer), layers=layers)).eval()
    return model.embed(Corpus.of(sentences_in(conllu_of(*sentences)))).astype(np.float32)


def reference_states(transformer, text, chosen=(1, 2)):
    inputs = AutoTokenizer.from_pretrained(transformer)(text, return_tensors="pt")
    with torch.no_grad():
        layers = AutoModel.from_pretrained(transformer)(**inputs, output_hidden_states=True)
    return np.mean([layers.hidden_states[layer][0].numpy() for layer in chosen], axis=0)


def test_a_word_is_the_mean_of_its_subwords_and_root_is_cls(transformer):
    states = reference_states(transformer, "the dog sat")  # [CLS] the d ##o ##g sat [SEP]
    expected = [states[0], states[1], states[2:5].mean(axis=0), states[5]]
    ours = features(transformer, ["the", "dog", "sat"], ["a", "longer", "neighbour"])
    np.testing.assert_allclose(ours[:4], expected, atol=2e-3)


def test_long_sentences_are_read_in_overlapping_windows(transformer):
    words = list("abcdefghijklmnopqrstuvwxyz0123")  # 30 subwords, for a window of 22
    ours = features(transformer, words)
    first, last = (reference_states(transformer, " ".join(w)) for w in (words[:22], words[8:]))
    np.testing.assert_allclose(ours, np.concatenate([first[:18], last[10:23]]), atol=2e-3)


@pytest.mark.parametrize("long", [0, 512])
def test_xlmr_reads_pieces_at_its_shifted_positions(xlmr, monkeypatch, long):
    monkeypatch.setattr("treegraft.model.nn.transformer.xlmr.LONG_WINDOW", long)
    states = reference_states(xlmr, "the dog sat")  # <s> ▁the ▁ d o g ▁sat </s>
    expected = [states[0], states[1], states[2:6].mean(axis=0), states[6]]
    ours = features(xlmr, ["the", "dog", "sat"], ["a", "longer", "one"], ["word"] * 40)
    np.testing.assert_allclose(ours[:4], expected, atol=2e-3)
    assert len(ours) == 4 + 4 + 41  # the last overflows a window, and its positions


def test_xlmr_opens_as_transformers_5_0_saved_it(xlmr, tmp_path):
    file = shutil.copytree(xlmr, tmp_path / "saved") / "model.safetensors"
    weights = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): weight
        for name, weight in load_file(xlmr / file.name).items()
    }
    save_file(weights, file)
    np.testing.assert_array_equal(features(file.parent, ["the"]), features(xlmr, ["the"]))


def test_our_xlmr_has_the_gradients_and_first_states_of_the_librarys(xlmr, monkeypatch):
    source, found = FeatureSource(transformer=str(xlmr), layers=(1, 2)), []
    ours = Transformer(source).eval()
    monkeypatch.setattr("treegraft.model.nn.transformer.xlmr.can_load", lambda folder: False)
    theirs = Transformer(source).eval()
    assert type(ours.model) is not type(theirs.model)
    for each in ours, theirs:
        each([["the", "cat"], ["a", "longer", "one"]]).sin().sum().backward()
        gradients = {name: w.grad for name, w in each.named_parameters() if w.requires_grad}
        found.append((gradients, Subwords(each.tokeniser, each.model).read("猫 cat", 1).states))
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-4)


def test_an_xlmr_in_half_precision_opens_too(xlmr, tmp_path):
    folder = shutil.copytree(xlmr, tmp_path / "half")
    AutoModel.from_pretrained(xlmr).half().save_pretrained(folder)
    np.testing.assert_allclose(features(folder, ["the"]), features(xlmr, ["the"]), atol=0.02)


def test_layers_rounded_to_bfloat16_still_serve_the_segmenter_without_autocast(xlmr):
    model = Transformer(FeatureSource(transformer=str(xlmr), layers=(1,))).eval()
    subwords = Subwords(model.tokeniser, model.model)
    exact = subwords.read("猫 cat", 1).states
    round_to_bfloat16(model)
    assert 0 < (subwords.read("猫 cat", 1).states - exact).abs().max() < 0.02


@pytest.mark.parametrize("lower", [False, True])
def test_stored_states_of_frozen_layers_give_the_same_features(xlmr, lower):
    model = Transformer(FeatureSource(transformer=str(xlmr), layers=(1, 2)))
    sentences = [["the", "cat"], ["a", "longer", "one"]]
    expected = model.eval()(sentences)
    model.train().store_states(2)
    with torch.autocast("cpu", torch.bfloat16, enabled=lower):
        for _ in "computed", "stored":
            torch.testing.assert_close(model(sentences), expected, atol=0.02, rtol=0)


def make_xlnet(folder):
    pieces = [
        "<unk>",
        "<s>",
        "</s>",
        "<cls>",
        "<sep>",
        "<pad>",
        "<mask>",
        "▁the",
        "▁sat",
        "▁",
        *"adog",
    ]
    XLNetTokenizer(vocab=[(piece, -1.0) for piece in pieces]).save_pretrained(folder)
    size = len(AutoTokenizer.from_pretrained(folder))
    config = XLNetConfig(vocab_size=size, d_model=16, n_layer=3, n_head=2, d_inner=16)
    XLNetModel(config).save_pretrained(folder)


def make_bert(folder, words, layers, lower):
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    vocabulary = {token: number for number, token in enumerate(tokens)}
    BertTokenizer(vocab=vocabulary, do_lower_case=lower).save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}
    config = BertConfig(vocab_size=len(tokens), num_hidden_layers=layers, **sizes)
    BertModel(config).save_pretrained(folder)


def test_xlnets_summary_token_comes_last(tmp_path):
    make_xlnet(tmp_path)
    states = reference_states(tmp_path, "the dog sat")  # the ▁ d o g sat <sep> <cls>
    expected = [states[7], states[0], states[1:5].mean(axis=0), states[5]]
    ours = features(tmp_path, ["the", "dog", "sat"], ["a", "dog", "sat", "the", "god"])
    np.testing.assert_allclose(ours[:4], expected, atol=2e-3)


def make_byte_level(folder, config, **sizes):
    """A random model with RoBERTa's kind of tokeniser, in which a word's space is a part of it."""
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *"Ġthecas", "Ġt", "Ġc", "Ġs"]
    merges = [("Ġ", letter) for letter in "tcs"]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    RobertaTokenizer(vocab=vocabulary, merges=merges).save_pretrained(folder)
    sizes |= {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}
    model = AutoModel.from_config(config(vocab_size=len(pieces), num_hidden_layers=4, **sizes))
    model.save_pretrained(folder)


MODERN_IDS = dict.fromkeys(["bos_token_id", "cls_token_id", "eos_token_id", "sep_token_id"], 0)
BYTE_LEVEL = [(RobertaConfig, {}), (ModernBertConfig, MODERN_IDS | {"pad_token_id": 1})]


@pytest.mark.parametrize(("config", "sizes"), BYTE_LEVEL)
@pytest.mark.parametrize("layers", [(1, 2), (4,)])
def test_a_byte_level_model_reads_words_as_in_running_text(tmp_path, config, sizes, layers):
    make_byte_level(tmp_path, config, **sizes)
    states = reference_states(tmp_path, " the cat", layers)  # <s> Ġt h e Ġc a t </s>
    expected = [states[0], states[1:4].mean(axis=0), states[4:7].mean(axis=0)]
    ours = features(tmp_path, ["the", "cat"], ["the", "cat", "sat"], layers=layers)
    np.testing.assert_allclose(ours[:3], expected, atol=2e-3)


@pytest.mark.parametrize(("config", "sizes"), BYTE_LEVEL)
def test_a_model_of_an_earlier_format_gets_the_features_that_it_learnt_from(
    tmp_path, config, sizes
):
    make_byte_level(tmp_path, config, **sizes)
    cut = AutoConfig.from_pretrained(tmp_path)
    cut.num_hidden_layers = 2
    joined = AutoTokenizer.from_pretrained(tmp_path)("ea", return_tensors="pt")
    states = AutoModel.from_pretrained(tmp_path, config=cut)(**joined).last_hidden_state[0, :3]
    ours = Transformer(FeatureSource(transformer=str(tmp_path), layers=(2,)), legacy=True).eval()
    torch.testing.assert_close(ours([["e", "a"]]), states, atol=1e-4, rtol=1e-4)


def test_chinese_bert_reads_a_word_as_its_characters(tmp_path):
    make_bert(tmp_path, "a我们喜欢猫", layers=2, lower=False)
    states = reference_states(tmp_path, "我们喜欢猫")
    expected = [states[0], states[1:3].mean(axis=0), states[3:5].mean(axis=0), states[5]]
    np.testing.assert_allclose(features(tmp_path, ["我们", "喜欢", "猫"]), expected, atol=2e-3)


def test_a_deep_uncased_bert(tmp_path):
    make_bert(tmp_path, ["a", "the", "cat"], layers=24, lower=True)
    ours = features(tmp_path, ["The", "CAT"], layers=(12, 14, 16))
    np.testing.assert_allclose(
        ours, reference_states(tmp_path, "the cat", (12, 14, 16))[:3], atol=2e-3
    )


def test_a_missing_layer_or_model_is_an_input_error(transformer, tmp_path):
    with pytest.raises(InputError, match="has 3 layers, but transformer_layers asks for layer 8"):
        features(transformer, ["a"], layers=(8,))
    with pytest.raises(InputError, match="cannot load the transformer folder"):
        features(tmp_path, ["a"])


@given(st.text(alphabet="the cat sédÖ.!猫\u200b\u0301<s>", max_size=30))
def test_our_search_for_subwords_equals_the_librarys(xlmr, text):
    description = read_json(xlmr / "tokenizer.json")
    for place, entry in enumerate(description["model"]["vocab"]):
        entry[1] = -(place * 7 % 5) - 0.5 * len(entry[0])
    ours = Unigram(description).encode(text, True)
    theirs = LibraryBackend(Tokenizer.from_str(json.dumps(description))).encode(text, True)
    assert (ours.ids, ours.offsets) == (theirs.ids, theirs.offsets)
