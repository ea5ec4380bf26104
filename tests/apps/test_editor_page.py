"""The editor in Chromium, through the real command. Each test has a sentence of its own."""

import random
import re
import subprocess
import sys
from contextlib import nullcontext
from itertools import combinations
from pathlib import Path

import pytest
from helpers import random_heads, row

from treegraft.corpus.conllu import FEATS, LEMMA
from treegraft.corpus.files import read_conllu

FOUR = "The", "cat", "sat", "."
MARKUP = "<img src=x onerror=alert(1)>"


def block(name, forms, *comments):
    rows = (row(number, form, "_") for number, form in enumerate(forms, 1))
    return "\n".join([f"# sent_id = {name}", *comments, *rows, "", ""])


@pytest.fixture(scope="module")
def server(browser, tagging_model, tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("page"), random.Random(0)
    names = "cells cuts cuts-next moving moving-next moving-last".split()  # noqa: SIM905
    blocks = [block(f"{hand}-{name}", FOUR) for hand in ("keys", "mouse") for name in names]
    blocks += [block(name, FOUR) for name in ("drag", "rules", "tabs", "hasty", "hasty-next")]
    blocks += [block(name, FOUR) for name in ("dialogs", "twice", "twice-next", "notes", "files")]
    blocks += [block(f"many-{'x' * 60}-{n}", ["plenty"]) for n in range(51)]
    blocks.append(block("hebrew", ["הילד", "קרא", "ספר"]))
    glossed = block("odd", [MARKUP, "b"], f"# text_en = {MARKUP}")
    blocks.append(glossed.replace("_\n", f"Gloss={MARKUP}\n", 1))
    arcs = zip(
        random_heads(60, rng), rng.choices(["nsubj:pass", "cc", "dislocated"], k=60), strict=True
    )
    rows = [row(n, "ab"[: 1 + n % 2], "X", *arc) for n, arc in enumerate(arcs, 1)]
    (folder / "text.conllu").write_text("".join(blocks) + "\n".join(["# sent_id = long", *rows]))
    command = [Path(sys.executable).with_name("treegraft"), "annotate", "text.conllu"]
    command += ["--language=xx", "--project=project", "--no-browser", "--no-learn"]
    command += ["--model", tagging_model]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        try:
            found = next(filter(None, (re.search(r"http\S+", line) for line in process.stderr)))
            assert found[0].startswith("http://127.0.0.1:")
            yield found[0], folder / "project/trees.conllu"
        finally:
            process.kill()


class Annotator:
    """With the keyboard alone, or with the mouse for all but typing."""

    def __init__(self, context, server, hand, name):
        (address, self.trees), self.hand, self.page = server, hand, context.new_page()
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("request", lambda r: address[:20] in r.url or self.errors.append(r.url))
        self.page.goto(f"{address}#{name}")
        self.wait()

    def wait(self):
        self.page.wait_for_selector(
            "body[aria-busy=false] #tree svg, dialog[open] #remark:not(:empty)"
        )

    def choose(self, word):
        if self.hand == "mouse":
            self.page.click(f'#tree .word[data-word="{word}"]')
        for key in ["Home", *["ArrowRight"] * (word - 1)] * (self.hand == "keys"):
            self.page.keyboard.press(key)

    def do(self, action, typed=None, option=None):
        button = self.page.locator(f"button[data-action={action}]")
        if self.hand == "keys":
            self.page.keyboard.press(button.get_attribute("data-key"))
        else:
            button.click()
        if typed is not None:
            self.page.fill("dialog[open] input", typed)
            choice = self.page.locator("#options li", has_text=option).first if option else None
            if self.hand == "keys":
                self.page.keyboard.press("Enter")
            else:
                (choice or self.page.locator("dialog .main")).click()
            self.page.wait_for_selector(
                "dialog:not([open]), dialog[open] #remark:not(:empty)", state="attached"
            )
        self.wait()

    def do_typing(self, key, text):
        self.page.keyboard.press(key)
        self.page.wait_for_selector("dialog[open]")
        self.page.keyboard.type(f"{text}\n")
        self.wait()

    def text(self, selector):
        return self.page.locator(selector).all_text_contents()

    def saved(self, name):
        return next(tree for tree in read_conllu(self.trees) if tree.comment("sent_id") == name)


@pytest.fixture
def at(browser, server):
    opened = []
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.set_default_timeout(60_000)

        def at(name, hand="keys"):
            opened.append(Annotator(context, server, hand, name))
            return opened[-1]

        yield at
    assert [error for each in opened for error in each.errors] == []


by_hand = pytest.mark.parametrize("hand", ["keys", "mouse"])


@by_hand
def test_changing_cells_undoing_and_accepting(at, hand):
    user = at(name := f"{hand}-cells", hand)
    user.choose(3)
    user.do("root")
    user.choose(2)
    user.do("head", "sa", "sat")
    user.do("deprel", "nsu", "the subject, if")
    user.do("upos", "noun", "common noun")
    user.do("morphology")
    user.do("lemma", "kitten")
    user.do("feats", "Number=Sing Case=Nom")
    user.do("upos", "verb", "verb")
    user.do("undo")
    assert user.text("#word button bdi") == [
        "sat",
        "nsubj",
        "NOUN",
        "kitten",
        "Case=Nom|Number=Sing",
        "_",
    ]
    assert user.text("#tree .feature") == ["Case=Nom", "Number=Sing"]
    assert user.saved(name).heads == [None, 3, 0, None]
    user.page.reload()
    user.wait()
    assert user.text("#tree .lemma") == ["kitten"]
    for shown in ([], ["kitten"]):
        user.do("morphology")
        assert user.text("#tree .lemma") == shown
    user.do("accept")
    tree = user.saved(name)
    assert (None in tree.heads, tree.relations[1], tree.tags[1]) == (False, "nsubj", "NOUN")
    assert (tree.column(LEMMA)[1], tree.column(FEATS)[1]) == ("kitten", "Case=Nom|Number=Sing")
    assert f"({name})" not in user.text("#place")[0]
    user.page.wait_for_selector("figcaption:has-text('first guesses')")


@by_hand
def test_cutting_and_joining(at, hand):
    user = at(name := f"{hand}-cuts", hand)
    user.choose(2)
    user.do("split_word", "c at")
    assert user.text("#tree .word") == ["The", "c", "at", "sat", "."]
    user.do("join_words")
    user.do("multiword", "ca it")
    assert (user.text("#tree .word")[1:3], user.text("#tree text.token")) == (["ca", "it"], ["cat"])
    user.do("join_sentences")
    assert user.saved(name).comment("text") == "The cat sat . The cat sat ."
    user.choose(4)
    user.do("split_sentence")
    assert user.saved(name).forms == ["The", "ca", "it"]
    user.choose(1)
    user.do("split_word", "other words")
    assert "would change the text" in user.text("dialog[open] #remark")[0]


@by_hand
def test_going_in_order_skipping_searching_and_coming_back(at, hand):
    user, visited = at(name := f"{hand}-moving", hand), []
    user.do("inOrder")
    for step in [("skip",), ("on",), ("back",), ("search", f"is:skipped {hand}", name)]:
        user.do(*step)
        visited.append(re.search(rf"\({name}(.*)\)", user.text("#place")[0])[1])
    assert visited == ["-next", "-last", "", ""]
    user.do("doubtful")
    assert user.page.locator("#tree .arc.doubtful.chosen").count() == 1


def test_dragging_a_word_onto_its_head_and_clicking_a_label(at):
    user = at("drag", "mouse")
    user.page.drag_and_drop('#tree .word[data-word="1"]', '#tree .word[data-word="4"]')
    user.wait()
    user.page.click('#tree .arc[data-word="1"] text')
    shares = user.page.locator("dialog[open] li bdi:nth-child(2)")
    shares.first.wait_for()
    percents = [int(text[:-1]) for text in shares.all_text_contents() if text]
    assert percents == sorted(percents, reverse=True) != []
    user.page.click("#options li:has-text('vocative')")
    user.wait()
    assert (user.saved("drag").heads[0], user.saved("drag").relations[0]) == (4, "vocative")


def test_a_rule_is_shown_once_it_is_broken(at):
    user = at("rules")
    for word in (1, 2):
        assert user.text("#problems li") == []
        user.choose(word)
        user.do("head", "3")
        user.do("deprel", "nsubj")
    assert user.text("#problems li") == ["The: a word can have only one subject"]


def test_a_second_tab_is_told_of_the_firsts_edit(at):
    first, second = at("tabs"), at("tabs")
    first.do("upos", "SYM")
    second.do("upos", "X")
    assert "changed elsewhere" in second.text("#message")[0]
    assert (second.text("#tree .tag")[0], first.saved("tabs").tags[0]) == ("SYM", "SYM")


def test_keys_that_come_while_the_server_is_busy(at):
    user = at("hasty")

    def hastily(*keys):
        script = "keys => keys.forEach(key => document.body.dispatchEvent("
        user.page.evaluate(script + "new KeyboardEvent('keydown', {key, bubbles: true})))", keys)

    hastily("o", "t", *"noun")  # as commands, they would skip the sentence and undo that
    assert user.page.input_value("dialog[open] input") == "noun"
    user.page.keyboard.press("Enter")
    user.wait()
    hastily("b", "Enter")  # the first fails
    user.wait()
    assert (user.text("#message") != [""], user.saved("hasty").heads[0]) == (True, None)
    hastily("Enter", "Enter")
    user.wait()
    assert user.saved("hasty").tags[0] == "NOUN"
    assert user.text("#place")[0].endswith("(hasty-next): new")


def boxes(user, selector):
    script = "parts => parts.map(part => part.getBoundingClientRect().toJSON())"
    return user.page.eval_on_selector_all(selector, script)


def test_hebrew_runs_from_the_right_and_so_do_the_arrow_keys(at):
    user = at("hebrew")
    for selector in ("#tree .word", "#words bdi"):
        places = [box["x"] for box in boxes(user, selector)]
        assert places == sorted(places, reverse=True)
    user.page.keyboard.press("ArrowLeft")
    user.wait()
    assert user.text("#form") == ["קרא"]


def test_text_stays_text(at):
    user = at("odd")
    user.do("search", "onerror")
    shown = [
        user.text(part)[0] for part in ("#tree .word", "#tree .gloss", "#translations", "#form")
    ]
    assert (shown, user.page.locator("img").count()) == ([MARKUP] * 4, 0)


def test_in_sixty_words_no_labels_collide_and_the_chosen_word_is_in_sight(at):
    user = at("long")
    user.page.keyboard.press("End")
    user.wait()
    ((word,), (tree,)) = boxes(user, "#tree rect.chosen"), boxes(user, "#tree")
    assert tree["left"] <= word["left"] < word["right"] <= tree["right"] + 1 <= 1280
    assert word["bottom"] <= 720
    # Without their white outlines, which Firefox counts in a client rectangle.
    script = "parts => parts.map(part => DOMRect.fromRect(part.getBBox()).toJSON())"
    labels = user.page.eval_on_selector_all("#tree text", script)
    assert len(labels) == 180
    for a, b in combinations(labels, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert min(across, down) < 1


def test_the_dialogs_start_from_what_is_there_and_keep_what_was_typed(at):
    user = at("dialogs")
    user.do("head", "2")
    user.do("deprel", "nmod:poss")
    user.page.dblclick("button[data-action=deprel]")
    user.page.wait_for_selector("dialog[open] li[aria-selected=true]:has-text('nmod:poss')")
    user.page.locator("#options li").first.dispatch_event("click", {"detail": 2})
    user.page.click("dialog[open] .main")
    user.wait()
    for typed in ("first", "second"):
        user.do_typing("e", typed)
    user.do("feats", "Case=Nom Number")
    assert user.page.input_value("dialog[open] input") == "Case=Nom Number"
    user.page.keyboard.type("=Sing\n")
    user.page.wait_for_selector("body[aria-busy=false] #word bdi:has-text('Number=Sing')")
    (word, *_) = user.saved("dialogs").words
    assert (word.deprel, word.lemma, str(word.feats)) == (
        "nmod:poss",
        "second",
        "Case=Nom|Number=Sing",
    )


def test_a_second_enter_accepts_nothing_unseen_and_the_way_back_leads_to_the_accepted_tree(at):
    user = at("twice")
    user.do("inOrder")
    script = """() => new MutationObserver((_, observer) => {
      if (!document.querySelector("#place").textContent.includes("twice-next")) return;
      observer.disconnect();
      document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true}));
    }).observe(document.querySelector("#place"), {childList: true})"""
    user.page.evaluate(script)
    user.do("accept")
    assert user.text("#place")[0].endswith("(twice-next): new")
    user.do("back")
    assert user.text("#place")[0].endswith("(twice): accepted")
    user.page.keyboard.press("Control+z")
    user.wait()
    assert (user.text("#notice"), user.text("#place")[0][-3:]) == (
        ["Undone: accept, in sentence twice."],
        "new",
    )


def test_glosses_notes_removal_and_search(at):
    user = at("notes")
    user.do("gloss", "DEF")
    user.do("note", "Ask again")
    assert (user.text("#tree .gloss"), user.saved("notes").comment("note")) == (
        ["DEF"],
        "Ask again",
    )
    assert user.text("#text") == ["The cat sat ."]
    assert user.page.locator("#words bdi").last.get_attribute("data-number") == "4"
    user.do("remove")
    user.page.keyboard.press("/")
    for typed, remark in [
        ("Ask again", "none"),
        ("is:removed", "found: 1"),
        ("plenty", "first 50 of 51"),
    ]:
        user.page.fill("dialog[open] input", typed)
        user.page.wait_for_selector(f"#remark:has-text('{remark}')")
    name, _, text = boxes(user, "#options li:first-child bdi")
    assert name["right"] <= text["left"]


def test_dragging_to_the_side_scrolls_the_tree(at):
    user = at("long", "mouse")
    user.page.hover('#tree .word[data-word="1"]')
    user.page.mouse.down()
    user.page.mouse.move(1275, 300)
    user.page.wait_for_function("() => document.querySelector('#tree').scrollLeft > 100")


def test_a_typo_in_the_file_is_named_and_dropped_trees_can_be_put_back(at, browser):
    user = at("files")
    user.do("upos", "SYM")
    saved = user.trees.read_text()
    user.trees.write_text(saved.replace("\tSYM\t", " SYM ", 1))
    user.page.reload()
    user.page.click("button[data-action=on]")
    user.page.wait_for_selector("body[aria-busy=false] #message:has-text('found 8 columns')")
    user.trees.write_text("")
    user.page.click("button[data-action=on]")
    user.page.click("#missing button[data-action=restore]")
    user.page.wait_for_selector("#missing", state="hidden")
    assert user.trees.read_text() == saved
    # Firefox saves the file too, but does not tell Playwright.
    tells = browser.browser_type.name == "chromium"
    with user.page.expect_download() if tells else nullcontext():
        user.page.click("button[data-action=export]")
    user.page.wait_for_selector("#notice:has-text('Accepted trees')")
