"""Checks that the corpora and files of each step will exist when its turn comes."""

import os
from collections.abc import Collection
from pathlib import Path

from corpusdb.commands.parameters import as_list
from corpusdb.errors import CorpusError, UsageError, require_choice
from corpusdb.export.destinations import contains_file
from corpusdb.languages import Language, get_language
from corpusdb.languages.stemmers import require_method
from corpusdb.plans.steps import Plan, Step, add_error_context, list_keys


class PlanChecker:
    """`languages` has the stored corpora, and `earlier_outputs` the files the plan has written."""

    def __init__(
        self, plan: Plan, languages: dict[str, Language], earlier_outputs: Collection[str]
    ) -> None:
        self._plan, self._languages, self._earlier_outputs = plan, languages, earlier_outputs
        self._stemmers: dict[str, str] = {}
        self._writers: dict[Path, int] = {}
        self._readers: dict[Path, int] = {}

    def check_step(self, step: Step) -> None:
        """Call it for each step in order. It also fills in a corpus that the step omits."""
        with add_error_context(step.location, "corpus"):
            self._check_corpus(step)
        for key, parameter in list_keys(step.command).items():
            with add_error_context(step.location, key):
                for value in as_list(step.arguments[parameter.name]):
                    if parameter.is_input:
                        self._check_input(step, Path(value))
                    elif parameter.output_suffixes:
                        self._check_output(step, Path(value))
                    elif key in ("base-corpus", "train-on"):
                        require_choice("corpus", value, self._languages)
                    elif key == "language":
                        stored = self._languages.setdefault(step.corpus, get_language(value))
                        if stored != get_language(value):
                            raise UsageError(f"The language of {step.corpus} is {stored.code}.")
                    elif (step.name, key) in (("ingest", "stemmer"), ("stem", "method")):
                        self._check_stemmer(step, value)
        names = ("date", "calendar", "encoding") if step.name == "ingest" else ()
        if options := {name: step.arguments[name] for name in names if step.arguments[name]}:
            from corpusdb.readers import DocumentStream, ReadOptions
            from corpusdb.workers import Workers

            with add_error_context(step.location):
                DocumentStream([], self._languages[step.corpus], ReadOptions(**options), Workers())

    def _check_corpus(self, step: Step) -> None:
        name, is_ingest = step.arguments.get("corpus"), step.name == "ingest"
        if name is None and not (step.is_analysis or is_ingest or step.name == "stem"):
            return
        if is_ingest and name is not None:
            if name not in self._languages and step.arguments["language"] is None:
                raise UsageError(f"{name!r} would be a new corpus: add the key 'language'.")
        elif not self._languages:
            raise UsageError("There is no corpus: begin with an ingest that names one.")
        elif name is not None:
            require_choice("corpus", name, self._languages)
        elif len(self._languages) > 1:
            raise UsageError(f"It is required: choose from {', '.join(self._languages)}.")
        else:
            (step.arguments["corpus"],) = self._languages

    def _check_stemmer(self, step: Step, method: str) -> None:
        if (step.name, method) != ("ingest", "given"):
            require_method(method, self._languages[step.corpus])
        if step.name == "ingest":
            self._stemmers[step.corpus] = method
        elif step.changes_corpus and self._stemmers.get(step.corpus, method) != method:
            raise UsageError("An earlier ingest step names another stemmer: remove its 'stemmer'.")

    def _check_input(self, step: Step, path: Path) -> None:
        real_path = Path(os.path.realpath(path))
        if real_path not in self._writers and not os.access(path, os.F_OK):
            from corpusdb.readers.sources.directories import require_path

            require_path(path)
        for output, number in self._writers.items():
            if str(output) not in self._earlier_outputs and contains_file([path], output):
                raise UsageError(
                    f"Step {number} would overwrite {output}, which this step reads and "
                    "which the plan has not written before. Choose another output, or delete it."
                )
        self._readers[real_path] = step.number

    def _check_output(self, step: Step, path: Path) -> None:
        real_path = Path(os.path.realpath(path))
        if number := self._writers.get(real_path):
            raise UsageError(
                f"Step {number} writes {path.name} too. In a grid, put the keys that vary "
                'into the name, as in "scores-{method}.csv".'
            )
        for enclosing in (real_path, *real_path.parents):
            if number := self._readers.get(enclosing):
                raise UsageError(f"Step {number} reads {enclosing}: write {path.name} elsewhere.")
        if contains_file([*self._readers, self._plan.path], real_path):
            raise UsageError(f"{path.name} is a link to an input of the plan: write elsewhere.")
        ancestor = next(filter(os.path.exists, real_path.parents))
        if os.path.isdir(real_path) or not (ancestor.is_dir() and os.access(ancestor, os.W_OK)):  # noqa: PTH112
            raise CorpusError(f"Cannot write {path}: choose a file in a writable directory.")
        self._writers[real_path] = step.number
