"""Result columns computed from streams of term ids."""

import numpy as np

from corpusdb.analysis.lexical import spectrum
from corpusdb.analysis.lexical.mtld import FactorCounter, compute_mtld
from corpusdb.analysis.lexical.texts import Texts
from corpusdb.analysis.lexical.windows import WindowAccumulator, WindowMeans
from corpusdb.arrays import Floats, Integers

type Columns = dict[str, Floats]


def build_type_columns(unit: str, raw: WindowMeans, equal: WindowMeans) -> Columns:
    """Return the columns of Tables 5 and 6 of the PARTEX-M paper; the TTR is a percentage."""
    return {
        f"{unit}_types": raw.types,
        f"{unit}_ttr": 100 * raw.types_per_token,
        f"{unit}_types_equal_size": equal.types,
        f"{unit}_ttr_equal_size": 100 * equal.types_per_token,
    }


def build_length_columns(words: list[WindowMeans], stems: list[WindowMeans]) -> Columns:
    """Return the columns of Table 9 from raw and equal-size means; suffix = word - stem."""
    columns = {}
    for name, word, stem in (
        ("token_{}length", words[0].token_length, stems[0].token_length),
        ("type_{}length", words[0].type_length, stems[0].type_length),
        ("type_{}length_equal_size", words[1].type_length, stems[1].type_length),
    ):
        for part, values in (("", word), ("stem_", stem), ("suffix_", word - stem)):
            columns[name.format(part)] = values
    return columns


class RichnessAccumulator:
    """Accumulates the richness measures of one unit, in a forward and a reverse pass."""

    def __init__(self, texts: Texts, term_lengths: Integers, size: int, window: int) -> None:
        self._size, self._reaches_size = size, texts.sizes >= size
        self._windows = WindowAccumulator(texts, term_lengths, texts.sizes, size, window)
        self._frequencies = spectrum.SpectrumAccumulator(texts.sizes, len(term_lengths), size)
        self._forwards = FactorCounter(texts.sizes, len(term_lengths))
        self._backwards = FactorCounter(texts.sizes[::-1], len(term_lengths))

    def add_terms(self, terms: Integers) -> None:
        self._windows.add_terms(terms)
        self._frequencies.add_terms(terms)
        self._forwards.add_terms(terms)

    def add_reversed(self, terms: Integers) -> None:
        self._backwards.add_terms(terms)

    def compute_columns(self, unit: str) -> Columns:
        raw, equal, moving = self._windows.means
        full, initial = map(self._frequencies.get_spectrum, (False, True))
        heaps_k, heaps_beta = spectrum.fit_heaps(self._frequencies.growth)
        _, initial_beta = spectrum.fit_heaps(self._frequencies.growth, self._size)
        mattr, margin = moving.types_per_token, moving.types_per_token_margin
        measures = {
            "mattr": mattr,
            "mattr_low": (mattr - margin).clip(0),
            "mattr_high": (mattr + margin).clip(max=1),
            "mtld": compute_mtld(self._forwards, self._backwards),
            "hdd": spectrum.compute_hdd(full),
            "yule_k": spectrum.compute_yule_k(full),
            "hapax_share": raw.hapax_share,
            "hapax_share_equal_size": equal.hapax_share,
            "heaps_k": heaps_k,
            "heaps_beta": heaps_beta,
            "heaps_beta_equal_size": np.where(self._reaches_size, initial_beta, np.nan),
            "zipf_exponent": spectrum.fit_zipf(full),
            "zipf_exponent_equal_size": spectrum.fit_zipf(initial),
        }
        prefix = "" if unit == "word" else f"{unit}_"
        prefixed = {prefix + name: values for name, values in measures.items()}
        return build_type_columns(unit, raw, equal) | prefixed
