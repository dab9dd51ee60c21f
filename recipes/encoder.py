"""A BERT or RoBERTa encoder with a three-class head, trimmed for training on a CPU.

The head reads only the first token, so the last layer computes only that token.
"""

import emoji
import polars as pl
import torch
from tokenizers import AddedToken, Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from renown.models.normalise import normalise
from renown.text.terms import MARK

MAX_TOKENS = 128
EMOJI_NAMES = {
    sign[0]: data["en"].strip(":").replace("_", " ")
    for sign, data in emoji.EMOJI_DATA.items()
    if len(sign.rstrip("\ufe0f")) == 1
}


class Layer(nn.Module):
    """One transformer layer, with the weights of a Hugging Face one."""

    def __init__(self, source: nn.Module, heads: int) -> None:
        super().__init__()
        attention = source.attention.self
        self.heads = heads
        self.query, self.key, self.value = attention.query, attention.key, attention.value
        self.mix, self.mix_norm = source.attention.output.dense, source.attention.output.LayerNorm
        self.up, self.down = source.intermediate.dense, source.output.dense
        self.norm = source.output.LayerNorm

    def forward(self, states: Tensor, mask: Tensor, first_only: bool) -> Tensor:
        """Return the next states, of every token or of the first."""
        kept = states[:, :1] if first_only else states
        narrow = states.to(torch.bfloat16) if torch.is_autocast_enabled("cpu") else states
        query, key, value = (
            part.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for part in (
                self.query(narrow[:, : kept.size(1)]),
                self.key(narrow),
                self.value(narrow),
            )
        )
        weights = (query @ key.transpose(2, 3) * query.size(-1) ** -0.5 + mask).softmax(-1)
        kept = self.mix_norm(kept + self.mix((weights @ value).transpose(1, 2).flatten(2)))
        return self.norm(kept + self.down(functional.gelu(self.up(kept))))


class Encoder(nn.Module):
    """A pretrained encoder, its tokenizer, and a head that gives three logits."""

    def __init__(self, base: str) -> None:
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
        self.layers = nn.ModuleList(Layer(layer, heads) for layer in source.encoder.layer)
        self.head = nn.Linear(source.config.hidden_size, 3)

    def _add_signs(self, words: Tensor) -> Tensor:
        """Give the brand mark and each emoji a token, which starts as the mean of its name."""
        known = self.tokenizer.get_vocab()
        names = {MARK: "brand company"} | {s: n for s, n in EMOJI_NAMES.items() if s not in known}
        encoded = self.tokenizer.encode_batch(list(names.values()), add_special_tokens=False)
        self.tokenizer.add_tokens([AddedToken(sign, normalized=False) for sign in names])
        return torch.cat([words, torch.stack([words[name.ids].mean(0) for name in encoded])])

    def tokens(self, texts: pl.Series) -> list[list[int]]:
        """Return the token ids of texts in which the brand is already marked."""
        texts = normalise(texts)
        if self.is_roberta:  # its vocabulary stays frozen, so signs are spelled out in words
            spelled = {sign: f" ({name}) " for sign, name in EMOJI_NAMES.items()}
            texts = texts.str.replace_many(spelled | {MARK: " TARGET"})
            texts = " " + texts.str.replace_all(" +", " ").str.strip_chars()
        return [row.ids for row in self.tokenizer.encode_batch_fast(texts.to_list())]

    def forward(self, ids: Tensor, real: Tensor) -> Tensor:
        """Return logits for padded ids; `real` is false on the padding."""
        states = self.norm(self.words(ids) + self.positions[: ids.size(1)])
        mask = torch.where(real, 0.0, -1e4)[:, None, None, :]
        for layer in self.layers:
            states = layer(states, mask, first_only=layer is self.layers[-1])
        return self.head(states[:, 0]).float()
