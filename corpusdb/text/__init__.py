"""The tokenizer, its per-language settings, string interning and circumflex folding."""
