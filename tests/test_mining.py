import math
import random
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

import renown
from renown.mining import codings
from renown.text import coding

DOCUMENTS = ["The delays are not funny: delay after delay", "Most flights are funny", "All flights"]


def test_tfidf_is_the_textbooks(write, cli):
    cli("mine", "code", write([["text"], *zip(DOCUMENTS)]), "--coding", "tfidf", "-o", "out.csv")

    table = pl.read_csv("out.csv")
    assert table.columns == [
        "document_id",
        "after",
        "all",
        "delay",
        "delays",
        "flights",
        "funny",
        "most",
        "not",
    ]
    assert table["delay"].to_list() == pytest.approx([2 / 6 * math.log10(3), 0, 0])
    assert table["funny"].to_list() == pytest.approx([math.log10(1.5) / 6, math.log10(1.5) / 3, 0])


def test_stemming_binary_coding_and_a_minimum_count():
    assert renown.mine.code(DOCUMENTS, stem=True).to_frame()["delay"].to_list() == [3, 0, 0]
    assert renown.mine.code(DOCUMENTS, "binary", stem=True).to_frame()["delay"].to_list() == [
        1,
        0,
        0,
    ]
    assert renown.mine.code(DOCUMENTS, min_documents=2).terms.to_list() == ["flights", "funny"]


@given(
    st.lists(
        st.lists(st.sampled_from(["ab", "cd", "Ef", "gh"]), min_size=1, max_size=6).map(" ".join),
        min_size=1,
        max_size=6,
    )
)
def test_counts_equal_scikit_learns_across_batches(monkeypatch, texts):
    monkeypatch.setattr(coding, "_BATCH_BYTES", 12)
    theirs = CountVectorizer(ngram_range=(1, 3))

    ours = renown.mine.code(texts, ngrams=3)

    assert np.array_equal(ours.matrix.toarray(), theirs.fit_transform(texts).toarray())
    assert ours.terms.to_list() == list(theirs.get_feature_names_out())


def test_a_large_corpus_is_written_long(monkeypatch):
    monkeypatch.setattr(codings, "_WIDE_CELLS", 10)

    renown.mine.code(DOCUMENTS).save("out.parquet")

    assert pl.read_parquet("out.parquet").filter(term="delay").rows() == [("1", "delay", 2)]


def test_an_empty_vocabulary_is_named():
    with pytest.raises(renown.InputError, match="vocabulary is empty"):
        renown.mine.code(["the and", "of it"])


def test_a_folder_of_documents_with_subfolders_as_groups(write, cli):
    for group, text in (("praise", "a smooth café"), ("gripes", "a long queue")):
        Path("corpus", group).mkdir(parents=True)
        for n in range(3):
            write(text, f"corpus/{group}/{n}.txt", "utf-16" if n else "utf-8")

    printed = cli(
        "mine", "terms", "corpus", "--group-column", "folder", "--top", 3, "-o", "out.csv"
    )

    assert set(pl.read_csv("out.csv").filter(group="praise")["term"]) == {
        "smooth",
        "café",
        "smooth café",
    }
    assert "long queue" in printed


def test_a_word_in_its_contexts():
    table = renown.mine.contexts(["No delay today", "delays", "Delay upon delay"], "delay").tables[
        "Contexts"
    ]

    assert table.rows() == [
        ("1", "No ", "delay", " today"),
        ("3", "", "Delay", " upon delay"),
        ("3", "Delay upon ", "delay", ""),
    ]


@pytest.fixture(scope="module")
def topics():
    rng = random.Random(0)
    words = [
        "bag lost belt suitcase tag",
        "seat legroom aisle window recline",
        "refund charge card fee bill",
    ]
    return [" ".join(rng.sample(words[n % 3].split(), 4)) for n in range(60)]


def test_clusters_find_and_name_planted_topics(topics):
    result = renown.mine.clusters(topics)
    result.save("out.xlsx")

    found = result.tables["Documents"]
    assert [found[n::3]["cluster"].n_unique() for n in range(3)] == [1, 1, 1]
    assert result.tables["Clusters"]["documents"].to_list() == [20, 20, 20]
    assert set(found["name"][0].split(", ")) < {"bag", "lost", "belt", "suitcase", "tag"}
    assert len(openpyxl.load_workbook("out.xlsx")["Summary"]._charts) == 1


def test_components_equal_a_dense_decomposition(topics):
    counts = renown.mine.code(topics).matrix
    dense = coding.weighted(counts, coding.smooth_rarity(counts)).toarray()
    variances = np.linalg.svd(dense - dense.mean(0), compute_uv=False) ** 2

    tables = renown.mine.components(topics).tables

    assert tables["Components"]["variance_share"].to_list() == pytest.approx(
        variances[:2] / variances.sum(), abs=1e-5
    )
    assert (tables["Loadings"]["component_1"] ** 2).sum() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("analysis", ["clusters", "components"])
@pytest.mark.parametrize("texts", [["red blue green"] * 2, ["red blue green"] * 9])
def test_too_little_to_find_structure_in_is_named(analysis, texts):
    with pytest.raises(renown.InputError, match="documents"):
        getattr(renown.mine, analysis)(texts)
