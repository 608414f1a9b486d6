"""Parses the Corpus Query Language."""

import re
from dataclasses import dataclass, field

from corpusdb.errors import format_suggestion, suggest_similar
from corpusdb.languages import Language
from corpusdb.query import tree
from corpusdb.query.expressions import build_regex_test, escape_literal
from corpusdb.query.parsing import (
    COUNTS_PATTERN,
    Grammar,
    Node,
    QuerySyntaxError,
    add_error_position,
    parse_counts,
)
from corpusdb.query.tree_builders import (
    build_alternation,
    build_and,
    build_concatenation,
    build_or,
    build_repetition,
)

MAX_LABEL_COUNT = 8

# Tests and constraints share their rules; `_Converter` checks where a label may appear.
_GRAMMAR = Grammar(
    rf"""
    start: alternation ["::" disjunction] ["within" NAME] ";"?
    alternation: concatenation ("|" concatenation)*
    concatenation: (_element | repetition | boundary)+
    repetition: _element QUANTIFIER
    _element: token | "(" alternation ")"
    boundary: TAG
    token: [LABEL] (value | "[" [disjunction] "]")
    disjunction: conjunction ("|" conjunction)*
    conjunction: _operand ("&" _operand)*
    _operand: _primary | negation
    negation: NOT+ _primary
    _primary: comparison | "(" disjunction ")"
    comparison: reference OPERATOR (value | reference)
    reference: NAME ["." NAME]
    value: STRING [FLAGS]

    LABEL.2: /[^\W\d]\w*\s*:(?!:)/
    NAME: /[^\W\d]\w*/
    STRING: /"(?:[^"\\]|\\.|"")*"|'(?:[^'\\]|\\.|'')*'/s
    FLAGS: /%[a-zA-Z]+/
    QUANTIFIER: /[?*+]|{COUNTS_PATTERN}/
    OPERATOR: /!?=/
    TAG: /<[^<>]*>/
    NOT: "!"
    %ignore /\s+/
    """,
    {
        "LABEL": "a label (a:)",
        "NAME": "a name",
        "STRING": 'a value between quotes ("...")',
        "FLAGS": "a flag (%c)",
        "QUANTIFIER": "a quantifier (? * + {n,m})",
        "OPERATOR": "an operator (= !=)",
        "TAG": "a boundary (<s> </s>)",
    },
)
_ALIASES = {"lemma": "stem"}
_SUGGESTIONS = {
    "upos": ["pos"],
    "tag": ["xpos", "pos"],
    "feats": ["features"],
    "msd": ["features"],
    "morph": ["features"],
    "lc": ["word"],
}
_IS_DOCUMENT_SCOPE = {"s": False, "sentence": False, "document": True, "text": True}


def parse_cql(text: str, language: Language, unit: str) -> tree.Query:
    """Parse `text`, in which a bare "value" tests the attribute `unit`."""
    pattern, constraint, scope = _GRAMMAR.parse_text(text).children
    converter = _Converter(text, language, unit)
    if scope is not None and scope not in _IS_DOCUMENT_SCOPE:
        raise converter.build_error(scope, "Expected 'within s' or 'within document'.")
    return tree.Query(
        converter.convert_pattern(pattern),
        None if constraint is None else converter.convert_constraint(constraint),
        scope is not None and _IS_DOCUMENT_SCOPE[scope],
    )


@dataclass
class _Converter:
    """Converts lark's parse tree to the syntax tree."""

    text: str
    language: Language
    unit: str
    labels: set[str] = field(default_factory=set)

    def build_error(self, terminal: Node, reason: str) -> QuerySyntaxError:
        return QuerySyntaxError(reason, self.text, terminal.start_pos)

    def convert_pattern(self, node: Node) -> tree.Pattern:
        match node.data, node.children:
            case "alternation", items:
                return build_alternation(map(self.convert_pattern, items))
            case "concatenation", items:
                return build_concatenation(map(self.convert_pattern, items))
            case "repetition", [item, quantifier]:
                with add_error_position(self.text, quantifier.start_pos):
                    return build_repetition(self.convert_pattern(item), *parse_counts(quantifier))
            case "boundary", [tag]:
                if not re.fullmatch(r"</?s\s*>", tag):
                    reason = "Expected <s> or </s>. To choose documents by metadata, use --where."
                    raise self.build_error(tag, reason)
                return tree.SentenceBoundary(is_end="/" in tag)
        label, test = node.children
        name = None if label is None else self._define_label(label)
        return tree.Token(tree.ANY_TOKEN if test is None else self._convert_test(test), name)

    def convert_constraint(self, node: Node) -> tree.Constraint:
        match node.data, node.children:
            case "disjunction" | "conjunction", [operand]:
                return self.convert_constraint(operand)
            case "disjunction", operands:
                return tree.Disjunction(tuple(map(self.convert_constraint, operands)))
            case "conjunction", operands:
                return tree.Conjunction(tuple(map(self.convert_constraint, operands)))
            case "negation", [*operators, operand]:
                constraint = self.convert_constraint(operand)
                return tree.Negation(constraint) if len(operators) % 2 else constraint
        reference, operator, operand = node.children
        left = self._convert_reference(reference)
        if operand.data == "value":
            test = self._convert_value(left.attribute, operand)
            return tree.LabelTest(left.label, test if operator == "=" else tree.Not(test))
        right = self._convert_reference(operand)
        if "suffix" in (left.attribute, right.attribute):
            reason = "A token has several values of 'suffix': compare 'suffixes' instead."
            raise self.build_error(operator, reason)
        return tree.Comparison(left, right, is_equal=operator == "=")

    def _convert_test(self, node: Node) -> tree.Test:
        match node.data, node.children:
            case "value", _:
                return self._convert_value(self.unit, node)
            case "disjunction", operands:
                return build_or(map(self._convert_test, operands))
            case "conjunction", operands:
                return build_and(map(self._convert_test, operands))
            case "negation", [*operators, operand]:
                test = self._convert_test(operand)
                return tree.Not(test) if len(operators) % 2 else test
        reference, operator, operand = node.children
        for side in reference, operand:
            if side.data == "reference" and side.children[1] is not None:
                reason = "Compare labels after '::', as in a:[] b:[] :: a.pos = b.pos."
                raise self.build_error(side.children[0], reason)
        attribute = self._convert_attribute(reference.children[0])
        if operand.data != "value":
            name = operand.children[0]
            raise self.build_error(name, f'Expected a value between quotes: "{name}".')
        test = self._convert_value(attribute, operand)
        return test if operator == "=" else tree.Not(test)

    def _convert_value(self, attribute: str, node: Node) -> tree.Test:
        string, flags = node.children
        if set(flags or "") - set("%cl"):
            reason = (
                "Expected %c (ignore case) or %l (literal). "
                "To ignore diacritics, list the letters in a class, such as [aâ]."
            )
            raise self.build_error(flags, reason)
        quote, is_literal, ignores_case = string[0], "l" in (flags or ""), "c" in (flags or "")
        # Other escapes belong to the regular expression.
        value = re.sub(
            rf"\\{quote}|{quote}{quote}|(\\.)", lambda match: match[1] or quote, string[1:-1]
        )
        expression = escape_literal(value) if is_literal else value
        with add_error_position(self.text, string.start_pos):
            return build_regex_test(attribute, expression, self.language, ignores_case=ignores_case)

    def _convert_attribute(self, name: Node) -> str:
        attribute = _ALIASES.get(name, str(name))
        if attribute in tree.ATTRIBUTES:
            return attribute
        suggestion = format_suggestion(_SUGGESTIONS.get(name.lower(), [])) or suggest_similar(
            name.lower(), [*tree.ATTRIBUTES, *_ALIASES]
        )
        choices = ", ".join(tree.ATTRIBUTES)
        reason = f"Unknown attribute {attribute!r}: choose from {choices}.{suggestion}"
        raise self.build_error(name, reason)

    def _convert_reference(self, node: Node) -> tree.LabelAttribute:
        label, attribute = node.children
        if attribute is None:
            reason = "Expected a label and its attribute (a.pos), or a value between quotes."
            raise self.build_error(label, reason)
        if label not in self.labels:
            raise self.build_error(label, f"Unknown label '{label}': define it as {label}:[...].")
        return tree.LabelAttribute(str(label), self._convert_attribute(attribute))

    def _define_label(self, terminal: Node) -> str:
        label: str = terminal[:-1].rstrip()
        self.labels.add(label)
        if len(self.labels) > MAX_LABEL_COUNT:
            raise self.build_error(terminal, f"A query may have {MAX_LABEL_COUNT} labels.")
        return label
