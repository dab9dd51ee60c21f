"""The shipped weights, on posts invented for these tests."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from onnx import helper, numpy_helper
from tokenizers import Tokenizer, models, pre_tokenizers

import renown

shipped = pytest.mark.parametrize("model", ["accurate", "fast"])
CHANCES = ["p_negative", "p_neutral", "p_positive"]
FILLER = " ".join(
    f"On day {day} we walked to the station and took the train north." for day in range(90)
)


def labels(texts, brand="Lumo", model="accurate"):
    return renown.score(texts, brand, model)["label"].to_list()


@pytest.fixture(scope="module")
def posts(root):
    return pl.read_csv(root / "examples/posts.csv")["text"].drop_nulls().head(150)


@shipped
def test_plain_opinions_negation_and_emoji(model):
    texts = [
        "I hate Lumo",
        "Lumo opens an office in Leeds",
        "I love Lumo",
        "Lumo is not good",
        "Lumo 😡",
        "Lumo 😍",
    ]

    assert labels(texts, model=model) == [
        "negative",
        "neutral",
        "positive",
        "negative",
        "negative",
        "positive",
    ]


def test_each_brand_in_a_post_gets_its_own_label():
    text = "Orbit is so much better than Lumo"

    assert labels([text, text], ["Orbit", "Lumo"]) == ["positive", "negative"]


def test_a_complaint_needs_no_feeling_word():
    assert labels(["@lumo fourth week and the refund has not arrived"]) == ["negative"]


@shipped
def test_the_name_of_the_brand_changes_nothing(model):
    names = ["Lumo", "Awful", "Happy Joy"]

    scores = renown.score([f"{name} delivered my order today" for name in names], names, model)

    assert scores.n_unique() == 1


@shipped
def test_a_score_does_not_depend_on_its_batch_or_order(posts, model):
    together = renown.score(posts, "Lumo", model)

    assert renown.score(posts.reverse(), "Lumo", model).reverse().equals(together)
    assert pl.concat(renown.score([text], "Lumo", model) for text in posts[:25]).equals(
        together[:25]
    )


@shipped
def test_a_score_does_not_depend_on_the_number_of_threads(posts, model):
    posts.to_frame().write_csv("posts.csv")
    command = [
        sys.executable,
        "-m",
        "renown",
        "score",
        "posts.csv",
        "--model",
        model,
        "-o",
        "one.parquet",
    ]
    subprocess.run(command, env=os.environ | {"POLARS_MAX_THREADS": "1"}, check=True)

    assert pl.read_parquet("one.parquet")[CHANCES].equals(renown.score(posts, model=model)[CHANCES])


@shipped
def test_a_long_text_is_read_around_the_brand(model):
    text = f"{FILLER} Lumo was terrible, the worst service I have ever had. {FILLER}"

    assert labels([text], model=model) == ["negative"]


@shipped
def test_repeating_a_sentence_makes_it_no_more_extreme(model):
    once, often = renown.score(
        ["Lumo is fine I guess.", "Lumo is fine I guess. " * 40], "Lumo", model
    ).rows()

    assert often == once


def test_texts_that_cannot_be_scored_are_never_neutral():
    scores = renown.score(pd.Series(["", " ", None, float("nan"), "Поддержка Lumo не отвечает"]))

    assert scores["label"].count() == scores["p_neutral"].count() == 0
    assert scores["flag"].to_list() == ["no text"] * 4 + ["other language"]


def test_no_texts_give_an_empty_frame():
    assert renown.score([], "Lumo").columns == ["label", *CHANCES, "flag"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a post"], "list"),
        ([["a", "b"], ["Lumo"]], "2 texts"),
        ([["a"], None, "best"], "accurate"),
    ],
)
def test_misuse_is_named(arguments, cause):
    with pytest.raises(renown.InputError, match=cause):
        renown.score(*arguments)


@shipped
@given(st.lists(st.text(max_size=600), max_size=5))
def test_any_text_gets_probabilities_or_a_flag(model, texts):
    scores = renown.score(texts, "Lumo", model)

    assert (scores["label"].is_null() == scores["flag"].is_not_null()).all()
    assert np.allclose(scores.drop_nulls("label")[CHANCES].to_numpy().sum(1), 1, atol=1e-4)


def word_counter(names):
    """Write an ONNX model whose first class counts "good", and whose second counts "bad"."""
    folder = Path("theirs")
    folder.mkdir()
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "good": 1, "bad": 2}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    weights = np.zeros((3, len(names)), np.float32)
    weights[1, 0] = weights[2, 1] = 5
    graph = helper.make_graph(
        [
            helper.make_node("Gather", ["w", "input_ids"], ["x"]),
            helper.make_node("ReduceSum", ["x", "axis"], ["logits"], keepdims=0),
        ],
        "counter",
        [helper.make_tensor_value_info("input_ids", onnx.TensorProto.INT64, ["rows", "tokens"])],
        [helper.make_tensor_value_info("logits", onnx.TensorProto.FLOAT, None)],
        [numpy_helper.from_array(weights, "w"), numpy_helper.from_array(np.array([1]), "axis")],
    )
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9),
        folder / "model.onnx",
    )
    (folder / "config.json").write_text(json.dumps({"id2label": dict(enumerate(names))}))
    return folder


@pytest.mark.parametrize(
    "names", [["Positive", "Negative", "Neutral"], ["POS", "NEG"], ["5 stars", "1 star", "3 stars"]]
)
def test_a_hugging_face_folder_is_mapped_by_its_label_names(names):
    assert labels(["Lumo is good", "Lumo is bad"], model=word_counter(names)) == [
        "positive",
        "negative",
    ]


def test_labels_without_a_meaning_are_not_guessed():
    with pytest.raises(renown.InputError, match="LABEL_0"):
        labels(["good"], model=word_counter(["LABEL_0", "LABEL_1"]))


def test_a_folder_without_a_model_is_named():
    with pytest.raises(renown.InputError, match="holds no model"):
        labels(["good"], model=Path())


@pytest.mark.parametrize("place", ["{0}{0}{1}", "{0}{1} {0}", "{1} {0}{0}"])
def test_the_brand_is_read_in_a_short_post_of_very_many_tokens(place):
    text = place.format("1-2, 3-4; " * 18, "Lumo is awful and I hate it.")

    assert renown.score([text], "Lumo")["label"].item() == "negative"


@pytest.mark.parametrize(
    ("kind", "words", "cause"),
    [
        ("BertModel", ["good"], "lack classifier"),
        ("BertForSequenceClassification", [], "tokenizer"),
        ("BertForSequenceClassification", ["good", "bad", "worse"], "tokenizer"),
    ],
)
def test_an_incomplete_hugging_face_folder_gives_no_scores(kind, words, cause):
    transformers = pytest.importorskip("transformers")
    sizes = {"hidden_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1, "vocab_size": 6}
    config = transformers.BertConfig(id2label={0: "negative", 1: "positive"}, **sizes)
    getattr(transformers, kind)(config).save_pretrained("theirs")
    if words:
        vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
        numbered = {word: at for at, word in enumerate(vocabulary)}
        transformers.BertTokenizer(numbered).save_pretrained("theirs")

    with pytest.raises(renown.InputError, match=cause):
        labels(["good"], model="theirs")
