"""The report views of `synonyms`, `evaluate`, `glossary` and `gloss`."""

from corpusdb.analysis.synonyms import plots
from corpusdb.analysis.synonyms.annotation import render_html_fragment
from corpusdb.analysis.views import PLOTTED_ROW_COUNT, View
from corpusdb.runs.listing import StoredRun

_PASSAGE_LENGTH = 5_000


def build_synonyms_view(run: StoredRun) -> View:
    words = [f"“{word}”" for word in run.parameters["words"]]
    subject = ", ".join(words) if len(words) <= 3 else f"{len(words):,} words"
    return View(
        f"What {run.parameters['target']} says for {subject}",
        "For a word as used in {base}, the terms that take its place in {target}, likeliest "
        "first. They are candidates, found without a dictionary: a true replacement is rare where "
        "the word is common, and the reverse.".format_map(run.parameters),
        lambda run: plots.plot_synonyms(run.read_table("synonyms")),
        {
            "synonyms": "word rank candidate score word_base_count word_target_count "
            "candidate_base_count candidate_target_count rho cosine contexts"
        },
    )


def build_evaluate_view(run: StoredRun) -> View:
    return View(
        "How well known counterparts are found",
        "Recall 10 is the share of known pairs whose counterpart is among a method's first ten "
        "answers, and MRR the mean of one over its rank. Higher is better; where intervals "
        "overlap widely, the order of two methods may be chance.",
        lambda run: plots.plot_evaluation(run.read_table("evaluations")),
        {
            "evaluations": "method model target scored skipped recall_1 recall_10 recall_10_low "
            "recall_10_high recall_100 mrr",
            "evaluation_ranks": "",
            "evaluation_skipped": "",
        },
    )


def build_glossary_view(run: StoredRun) -> View:
    return View(
        "Words replaced between {base} and {target}".format_map(run.parameters),
        "Pairs in which the old word faded and the new one took over its contexts, surest first. "
        "They are found without a dictionary, so expect more mistakes further down.",
        lambda run: plots.plot_glossary(run.read_table("glossary", PLOTTED_ROW_COUNT)),
        {"glossary": ""},
    )


def build_gloss_view(run: StoredRun) -> View:
    # A file is not read again: it may have changed, and its text was never in the database.
    text = run.parameters.get("text", "")
    glosses = run.read_table("glosses", _PASSAGE_LENGTH)
    passage = render_html_fragment(
        text[:_PASSAGE_LENGTH], glosses[glosses["end"] <= _PASSAGE_LENGTH]
    )
    return View(
        "A text of {base} in the words of {target}".format_map(run.parameters),
        "Each word that the other period hardly uses, with the word that it uses instead. The "
        "glosses come from the corpus, not from a dictionary, and ignore the sentence.",
        lambda run: plots.plot_glosses(run.read_table("glosses")),
        {"glosses": ""},
        passage=passage + "…" * (len(text) > _PASSAGE_LENGTH),
    )
