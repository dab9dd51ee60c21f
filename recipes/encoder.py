"""A BERT or RoBERTa encoder whose head gives three logits for each of several views.

The head reads only the first token, so the last layer computes only that token.
"""

import emoji
import polars as pl
import torch
from tokenizers import AddedToken, Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from renown.models.accurate import MAX_TOKENS
from renown.models.normalise import normalise
from renown.text.terms import MARK

EMOJI_NAMES = {
    sign[0]: data["en"].strip(":").replace("_", " ")
    for sign, data in emoji.EMOJI_DATA.items()
    if len(sign.rstrip("\ufe0f")) == 1
}


class Layer(nn.Module):
    """One transformer layer, with the weights of a Hugging Face one."""

    def __init__(self, source: nn.Module, heads: int, dropout: float) -> None:
        super().__init__()
        attention = source.attention.self
        self.heads, self.drop = heads, nn.Dropout(dropout)
        self.query, self.key, self.value = attention.query, attention.key, attention.value
        self.mix, self.mix_norm = source.attention.output.dense, source.attention.output.LayerNorm
        self.up, self.down = source.intermediate.dense, source.output.dense
        self.norm = source.output.LayerNorm

    def forward(self, states: Tensor, mask: Tensor, first_only: bool) -> Tensor:
        """Return the next states, of every token or of the first."""
        kept = states[:, :1] if first_only else states
        narrow = states.bfloat16() if torch.is_autocast_enabled(states.device.type) else states
        query, key, value = (
            part.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for part in (
                self.query(narrow[:, : kept.size(1)]),
                self.key(narrow),
                self.value(narrow),
            )
        )
        attended = functional.scaled_dot_product_attention(query, key, value, mask)
        kept = self.mix_norm(kept + self.drop(self.mix(attended.transpose(1, 2).flatten(2))))
        return self.norm(kept + self.drop(self.down(functional.gelu(self.up(kept)))))


class Encoder(nn.Module):
    """A pretrained encoder, or its first `depth` layers, with its tokenizer and a new head."""

    def __init__(
        self, base: str, views: int = 1, depth: int | None = None, dropout: float = 0
    ) -> None:
        super().__init__()
        source = AutoModel.from_pretrained(base, add_pooling_layer=False)
        self.tokenizer: Tokenizer = AutoTokenizer.from_pretrained(base).backend_tokenizer
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)
        self.is_roberta = source.config.model_type == "roberta"
        embeddings = source.embeddings
        words = embeddings.word_embeddings.weight.data
        positions = embeddings.position_embeddings.weight.data[2 * self.is_roberta :][:MAX_TOKENS]
        if not self.is_roberta:
            words = self._add_signs(words)
        self.words = nn.Embedding.from_pretrained(words, freeze=self.is_roberta)
        self.positions = nn.Parameter(positions + embeddings.token_type_embeddings.weight.data[0])
        self.norm = embeddings.LayerNorm
        heads = source.config.num_attention_heads
        self.layers = nn.ModuleList(
            Layer(layer, heads, dropout) for layer in source.encoder.layer[:depth]
        )
        self.head = nn.Linear(source.config.hidden_size, 3 * views)

    def _add_signs(self, words: Tensor) -> Tensor:
        """Give the brand mark and each emoji a token, which starts as the mean of its name."""
        known = self.tokenizer.get_vocab()
        names = {MARK: "brand company"} | {s: n for s, n in EMOJI_NAMES.items() if s not in known}
        encoded = self.tokenizer.encode_batch(list(names.values()), add_special_tokens=False)
        self.tokenizer.add_tokens([AddedToken(sign, normalized=False) for sign in names])
        return torch.cat([words, torch.stack([words[name.ids].mean(0) for name in encoded])])

    def ids(self, texts: pl.Series) -> list[list[int]]:
        """Return the token ids of texts in which the brand is already marked."""
        texts = normalise(texts)
        if self.is_roberta:  # its vocabulary stays frozen, so signs are spelled out in words
            spelled = {sign: f" ({name}) " for sign, name in EMOJI_NAMES.items()}
            texts = texts.str.replace_many(spelled | {MARK: " TARGET"})
            texts = " " + texts.str.replace_all(" +", " ").str.strip_chars()
        parts = (texts.slice(at, 20_000).to_list() for at in range(0, len(texts), 20_000))
        return [row.ids for part in parts for row in self.tokenizer.encode_batch_fast(part)]

    def forward(self, ids: Tensor, real: Tensor) -> Tensor:
        """Return logits by row, view and class for padded ids; `real` is false on the padding."""
        states = self.norm(self.words(ids) + self.positions[: ids.size(1)])
        for layer in self.layers:
            states = layer(states, real[:, None, None, :], first_only=layer is self.layers[-1])
        with torch.autocast(states.device.type, enabled=False):
            return self.head(states[:, 0].float()).unflatten(1, (-1, 3))
