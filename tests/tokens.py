"""Counting tokens as Qwen does."""

import base64
import functools
from importlib.metadata import distribution

import tiktoken

# Qwen's pre-tokeniser. Unlike GPT-4's, it gives every digit a token of its own.
PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


@functools.cache
def _encoding():
    lines = (
        distribution("dashscope").locate_file("dashscope/resources/qwen.tiktoken").read_text().splitlines()
    )
    ranks = {base64.b64decode(token): int(rank) for token, rank in map(str.split, lines)}
    return tiktoken.Encoding("qwen", pat_str=PATTERN, mergeable_ranks=ranks, special_tokens={})


def count_tokens(text):
    return len(_encoding().encode_ordinary(text))
