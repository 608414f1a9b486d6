"""Report views of `richness` and `lengths`."""

from corpusdb.analysis.lexical import plots
from corpusdb.analysis.views import View
from corpusdb.runs.listing import StoredRun


def build_richness_view(run: StoredRun) -> View:
    stem_attribute = _get_stem_attribute(run)
    return View(
        f"Richness of the vocabulary, by {_format_step(run)}",
        f"MATTR is the share of different words in any {run.parameters['window']:,} running "
        "words: the higher, the more varied. Plain type-token ratios (TTR) fall as a text grows, "
        "so compare those at equal size." + _describe_roots(run),
        lambda run: plots.plot_richness(run.read_table("richness"), "mattr", stem_attribute),
        {
            "richness": "group period document year tokens mattr stem_mattr mtld word_ttr stem_ttr "
            "equal_size word_ttr_equal_size stem_ttr_equal_size"
        },
    )


def build_lengths_view(run: StoredRun) -> View:
    stem_attribute = _get_stem_attribute(run)
    return View(
        f"Lengths of words, {stem_attribute}s and suffixes, by {_format_step(run)}",
        "Mean lengths in letters. Over tokens every occurrence counts; over types each different "
        "word counts once, in texts of equal size, because a longer text has more long words."
        + _describe_roots(run),
        lambda run: plots.plot_lengths(run.read_table("lengths"), stem_attribute),
        {
            "lengths": "group period document year tokens token_length token_stem_length "
            "token_suffix_length equal_size type_length_equal_size type_stem_length_equal_size "
            "type_suffix_length_equal_size"
        },
    )


def _format_step(run: StoredRun) -> str:
    by = str(run.parameters["by"])
    step = f"{by} years" if by.isdigit() else by
    return f"{key} and {step}" if (key := run.parameters.get("group_by")) else step


def _get_stem_attribute(run: StoredRun) -> str:
    return str(run.parameters.get("stem_attribute", "stem"))


def _describe_roots(run: StoredRun) -> str:
    return " The stem columns measure roots." * (_get_stem_attribute(run) == "root")
