"""Training and evaluation, on invented rows."""

import json
import random
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import precision_recall_fscore_support

import renown
from renown.learning.folds import make_folds
from renown.learning.labels import agreement

WORDS = {
    "Bags": "bag lost belt suitcase tag",
    "Seats": "seat legroom aisle window recline",
    "Fees": "refund charge card fee bill",
}
NOISE = [f"word{n}" for n in range(40)]


def topic_rows(count=90, names=tuple(WORDS)):
    rng = random.Random(0)
    labels = [names[n % len(names)] for n in range(count)]
    texts = [
        " ".join(rng.sample(WORDS[label].split(), 3) + rng.sample(NOISE, 2)) for label in labels
    ]
    return pl.DataFrame({"text": texts, "label": labels})


@pytest.mark.parametrize("names", [("Bags", "Fees"), tuple(WORDS)])
@pytest.mark.parametrize("method", ["bayes", "logistic", "nbsvm", "discriminant", "network"])
def test_each_method_learns_and_its_folder_scores(method, names):
    table = renown.train(topic_rows(names=names), "model", methods=method).tables["Methods"]

    assert table["accuracy"][0] > 0.9
    assert table["accuracy"][1] <= 0.5
    scores = renown.score(["lost suitcase", "refund the fee"], model="model")
    assert scores["label"].to_list() == ["Bags", "Fees"]
    assert scores["p_Bags"][0] > 0.6


def test_the_command_compares_methods_and_saves_no_pickle(cli):
    topic_rows().rename({"label": "Topic"}).write_csv("rows.csv")

    printed = cli("train", "rows.csv", "--label-column", "topic", "-o", "model")
    cli("score", "rows.csv", "--model", "model", "-o", "out.csv")

    assert all(name in printed for name in ("nbsvm", "network", "majority baseline"))
    out = pl.read_csv("out.csv")
    assert out["label"].equals(out["Topic"])
    with np.load("model/weights.npz", allow_pickle=False) as arrays:
        assert {arrays[name].dtype.kind for name in arrays} == {"f"}


def test_a_pickle_in_a_model_folder_is_never_loaded():
    renown.train(topic_rows(), "model", methods="bayes")
    np.savez("model/weights.npz", weights_0=np.array([{}], object), biases_0=np.zeros(3))

    with pytest.raises(renown.InputError, match="cannot be loaded"):
        renown.load_model("model")


def test_regression_predicts_a_number():
    rows = topic_rows().with_columns(
        label=pl.col("label").replace_strict({"Bags": "0,125", "Seats": "5", "Fees": "10,5"})
    )

    assert renown.train(rows, "model", methods="regression").tables["Methods"]["r2"][0] > 0.8
    low, high = renown.score(["bag lost belt", "refund card fee"], model="model")["prediction"]
    assert low < 2 < 9 < high
    assert renown.evaluate(rows, models="model").tables["Models"]["mae"][0] < 1


def test_copies_of_a_text_do_not_leak_across_folds():
    rng = random.Random(0)
    rows = [(" ".join(rng.sample(NOISE, 6)), rng.choice("ab")) for _ in range(100)]
    copies = pl.DataFrame(
        [(f"@user{n} {text}", label) for text, label in rows for n in range(4)],
        ["text", "label"],
        orient="row",
    )

    assert renown.train(copies, "model", methods="logistic").tables["Methods"]["accuracy"][0] < 0.68


def test_folds_keep_groups_together_and_time_in_order():
    rows = topic_rows().with_columns(
        created_at=pl.Series([datetime(2025, 1, 1) - timedelta(n // 4) for n in range(90)])
    )
    classes, groups, times = np.arange(90) % 3, np.arange(90) % 7, rows["created_at"].to_numpy()

    by_group, by_time = (
        make_folds(rows.with_columns(group=groups), 5, classes, False),
        make_folds(rows, 5, classes, True),
    )

    assert len(by_group) == len(by_time) == 5
    assert all(not set(groups[train]) & set(groups[test]) for train, test in by_group)
    assert all(times[train].max() < times[test].min() for train, test in by_time)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (topic_rows(names=("Bags",)), "at least two classes"),
        (topic_rows(3), "too few rows"),
        (
            topic_rows().with_columns(text=pl.format("!{}", pl.lit("?"))),
            "too few rows|vocabulary is empty",
        ),
        (topic_rows().drop("label"), "--label-column"),
    ],
)
def test_what_cannot_be_learned_is_named(rows, cause):
    with pytest.raises(renown.InputError, match=cause):
        renown.train(rows, "model")
    assert not list(Path().iterdir())


def test_only_a_model_folder_is_ever_replaced(write):
    for method in ("bayes", "logistic"):
        renown.train(topic_rows(), "model", methods=method)
    write("mine", "model/notes.txt")

    with pytest.raises(renown.InputError, match="new folder"):
        renown.train(topic_rows(), "model", methods="bayes")
    assert renown.load_model("model").name == "logistic"


def test_distant_training_learns_the_words_around_the_emoticons(write, cli):
    kinds = [
        "sunny picnic {} :)",
        "flat tyre {} :(",
        "quarterly figures {} http://x.co/a #news",
        "torn {} :) :(",
    ]
    name = write(
        [["text"], *([kind.format(a + b)] for kind in kinds for a in "zvqxj" for b in "aeiou")]
    )

    printed = cli("train", "--model", "bayes", "--distant", name, "-o", "model")

    texts = ["a picnic", "my tyre", "the figures"]
    assert renown.score(texts, model="model")["label"].to_list() == [
        "positive",
        "negative",
        "neutral",
    ]
    assert renown.score(texts, model=renown.load_model("model", two_way=True))[
        "label"
    ].to_list() == ["rest", "negative", "rest"]
    assert "25 posts with no sign or with clashing signs" in printed
    model = renown.load_model("model")
    weights = dict(zip(model.vocabulary, model.layers.weights[0][:, 2], strict=True))
    assert weights.get("[happy]", -99) < weights["picnic"] - 1
    assert "torn" not in weights


def test_distant_training_takes_ready_made_labels():
    rows = topic_rows(names=("Bags", "Seats")).with_columns(
        pl.col("label").replace({"Bags": "NEG", "Seats": "pos"})
    )

    renown.train_distant(rows, "model", terms="words")

    assert renown.score(["lost bag", "legroom"], model="model")["label"].to_list() == [
        "negative",
        "positive",
    ]


def test_the_shipped_bayes_knows_plain_posts():
    texts = ["Lumo is awful, so slow :(", "Thanks Lumo, love it!"]

    assert renown.score(texts, "Lumo", "bayes")["label"].to_list() == ["negative", "positive"]


def test_evaluation_equals_scikit_learns(root, cli):
    rng = random.Random(0)
    rows = pl.read_csv(root / "examples/posts.csv").drop_nulls("text").head(120).select("text")
    rows = rows.with_columns(
        truth=pl.Series(rng.choices(["negative", "neutral", "positive"], k=120))
    )
    rows.with_columns(pl.col("truth").str.to_titlecase()).write_csv("rows.csv")

    cli(
        "evaluate",
        "rows.csv",
        "--label-column",
        "truth",
        "--model",
        "bayes",
        "--model",
        "lexicon",
        "--threshold",
        1,
        "-o",
        "out.json",
    )

    result = json.loads(Path("out.json").read_text("utf-8"))
    assert [row["model"] for row in result["models"]] == ["bayes", "lexicon", "majority baseline"]
    expected = precision_recall_fscore_support(
        rows["truth"], renown.score(rows["text"], model="bayes")["label"]
    )
    for name, values in zip(("precision", "recall", "f1", "rows"), expected, strict=True):
        assert [row[name] for row in result["classes"][:3]] == pytest.approx(values, abs=1e-5)
    assert all(row["label"] != row["said"] for row in result["mistakes"])


def test_labellers_columns_and_workers_rows_vote_alike(caplog):
    wide = pl.DataFrame(
        [
            ("good great", "pos", "Positive", "neutral"),
            ("bad awful", "neg", "neg", None),
            ("a chair", "pos", "neg", "neutral"),
        ],
        ["text", "a", "b", "c"],
        orient="row",
    )
    long = wide.unpivot(
        index="text", variable_name="WorkerId", value_name="Answer.sentiment"
    ).rename({"text": "Input.text"})

    results = [
        renown.evaluate(wide, ["a", "b", "c"], "lexicon"),
        renown.evaluate(long, "Answer.sentiment", "lexicon"),
    ]

    assert repr(results[0]) == repr(results[1])
    assert "On 2 labelled rows, lexicon is right 100.0%" in repr(results[0])
    assert "majority for one: 1" in repr(results[0])


def test_agreement_is_krippendorffs_alpha():
    labels = pl.DataFrame({"item": [1, 1, 2, 2, 3, 3, 4], "label": list("aabbaba")})

    # Four of six labels have a partner that agrees; chance agreement is (3*2 + 3*2) / (6*5).
    assert agreement(labels) == pytest.approx((2 / 3, (2 / 3 - 0.4) / 0.6))


def test_a_transformer_is_fine_tuned_from_a_folder():
    transformers = pytest.importorskip("transformers")
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *" ".join(WORDS.values()).split()]
    config = transformers.BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        initializer_range=0.1,
    )
    transformers.set_seed(0)
    transformers.BertModel(config).save_pretrained("base")
    transformers.BertTokenizer({word: at for at, word in enumerate(vocabulary)}).save_pretrained(
        "base"
    )

    result = renown.train(
        topic_rows(names=("Bags", "Fees")), "model", methods="transformer", base="base"
    )

    assert result.tables["Methods"]["accuracy"][0] > 0.8
    assert renown.score(["lost bag tag", "refund card fee"], model="model")["label"].to_list() == [
        "Bags",
        "Fees",
    ]


def test_a_label_column_is_never_read_as_the_text():
    with pytest.raises(renown.InputError, match="both the label and the text"):
        renown.evaluate(pl.DataFrame({"label": ["negative", "positive"]}), models="lexicon")
