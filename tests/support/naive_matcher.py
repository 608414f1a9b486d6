"""A brute-force CQL matcher and a generator of random queries; it imports no product code.

A token is a dict of attributes plus `starts_sentence`; the value of `suffix` is a list.
A naive query is `(pattern, constraint, within_document)`, built from these tuples:

- test: ("value", attribute, regex, ignores_case), ("not", test), ("and" | "or", tests)
- pattern: ("token", test, label), ("<s>",), ("</s>",), ("sequence" | "choice", patterns),
  ("repeat", pattern, min_count, max_count)
- constraint: None, ("compare", label, attribute, label, attribute, is_equal),
  ("label", label, test), ("not", constraint), ("and" | "or", constraints)
"""

import re

CASELESS_ATTRIBUTES = "word", "stem", "root"
QUANTIFIERS = {
    "?": (0, 1),
    "*": (0, None),
    "+": (1, None),
    "{2}": (2, 2),
    "{2,}": (2, None),
    "{,2}": (0, 2),
    "{1,3}": (1, 3),
}


def find_hits(naive_query, tokens, longest):
    """Return `(start, end)` of each hit in one document."""
    return [(start, end) for start, end, _ in find_labelled_hits(naive_query, tokens, longest)]


def find_labelled_hits(naive_query, tokens, longest, label=None):
    """Return `(start, end, position)`: the last position that `label` can have in a hit, or -1."""
    pattern, constraint, within_document = naive_query
    hits = []
    for start in range(len(tokens)):
        limit = start + 1
        while limit < len(tokens) and (within_document or not tokens[limit]["starts_sentence"]):
            limit += 1
        matches = [
            (end, dict(labels))
            for end, labels in advance_paths(pattern, {(start, frozenset())}, tokens, limit)
            if end > start and (constraint is None or evaluate(constraint, tokens, dict(labels)))
        ]
        if matches:
            end = (max if longest else min)(end for end, _ in matches)
            if not any(end <= earlier_end for _, earlier_end, _ in hits):
                positions = [labels.get(label, -1) for other, labels in matches if other == end]
                hits.append((start, end, max(positions)))
    return hits


def advance_paths(pattern, paths, tokens, limit):
    """Return each `(position, labels)` that `pattern` reaches from `paths`, up to `limit`."""
    match pattern:
        case "token", test, label:
            return {
                (index + 1, frozenset((dict(labels) | {label: index}).items()) if label else labels)
                for index, labels in paths
                if index < limit and evaluate(test, tokens[index])
            }
        case ("<s>",):
            return {
                path for path in paths if path[0] < limit and tokens[path[0]]["starts_sentence"]
            }
        case ("</s>",):
            return {p for p in paths if p[0] == len(tokens) or tokens[p[0]]["starts_sentence"]}
        case "sequence", items:
            for item in items:
                paths = advance_paths(item, paths, tokens, limit)
            return paths
        case "choice", items:
            return {path for item in items for path in advance_paths(item, paths, tokens, limit)}
        case "repeat", item, min_count, max_count:
            for _ in range(min_count):
                paths = advance_paths(item, paths, tokens, limit)
            reached, count = set(paths), min_count
            while paths and count != max_count:
                paths = advance_paths(item, paths, tokens, limit) - reached
                reached |= paths
                count += 1
            return reached
    raise ValueError(pattern)


def evaluate(node, subject, labels=None):
    """Evaluate a test on the token `subject`, or a constraint on the list of tokens."""
    match node:
        case "not", operand:
            return not evaluate(operand, subject, labels)
        case "and", operands:
            return all(evaluate(operand, subject, labels) for operand in operands)
        case "or", operands:
            return any(evaluate(operand, subject, labels) for operand in operands)
        case "value", attribute, regex, ignores_case:
            flags = re.IGNORECASE if ignores_case or attribute in CASELESS_ATTRIBUTES else 0
            values = subject[attribute] if attribute == "suffix" else [subject[attribute]]
            return any(re.fullmatch(regex, value, flags) for value in values)
        case "label", label, test:
            return label in labels and evaluate(test, subject[labels[label]])
        case "compare", left, left_attribute, right, right_attribute, is_equal:
            if left not in labels or right not in labels:
                return False
            left_value = get_compared_value(subject[labels[left]], left_attribute)
            right_value = get_compared_value(subject[labels[right]], right_attribute)
            return (left_value == right_value) == is_equal
    raise ValueError(node)


def get_compared_value(token, attribute):
    return token[attribute].lower() if attribute in CASELESS_ATTRIBUTES else token[attribute]


def generate_query(rng, vocabulary):
    """Return `(cql_text, naive_query)` for a `random.Random` and `{attribute: [values]}`.

    `vocabulary` has `word`. Python's IGNORECASE equates i and ı, so avoid minimal pairs of them.
    """
    generator = QueryGenerator(rng, vocabulary)
    text, pattern = generator.generate_sequence(depth=2, has_boundaries=True)
    constraint = None
    if generator.labels and rng.random() < 0.8:
        constraint_text, constraint = generator.generate_boolean(generator.generate_comparison, 2)
        text += f" :: {constraint_text}"
    scope = rng.choice(["", "", "", " within s", " within document"])
    if not fits_one_sentence(pattern):
        scope = " within document"
    return text + scope + rng.choice(["", "", ";"]), (pattern, constraint, "document" in scope)


def fits_one_sentence(pattern):
    """Test whether the boundaries in `pattern` allow a match inside a short sentence."""

    def remove_tests(node):
        match node:
            case "token", _, _:
                return "token", ("and", []), None
            case "sequence" | "choice" as name, items:
                return name, [remove_tests(item) for item in items]
            case "repeat", item, *counts:
                return "repeat", remove_tests(item), *counts
        return node

    query = remove_tests(pattern), None, False
    sentence = [{"starts_sentence": index == 0} for index in range(12)]
    return any(find_hits(query, sentence[:length], False) for length in range(1, 13))


class QueryGenerator:
    """Each method returns CQL text and its naive representation."""

    def __init__(self, rng, vocabulary):
        self.rng, self.vocabulary, self.labels = rng, vocabulary, []

    def generate_sequence(self, depth, has_boundaries=False):
        items = [self.generate_element(depth) for _ in range(self.rng.choice([1, 1, 2, 2, 3]))]
        probability = 0.15 if has_boundaries else 0.05
        if self.rng.random() < probability:
            items.insert(0, ("<s>", ("<s>",)))
        if self.rng.random() < probability:
            items.append(("</s>", ("</s>",)))
        if self.rng.random() < 0.05:  # optional, so that the query can match inside a sentence
            tag = self.rng.choice(["<s>", "</s>"])
            text, token = self.generate_token()
            choice = f"({tag} | {text})", ("choice", [(tag,), token])
            items.insert(self.rng.randint(0, len(items)), choice)
        texts, patterns = zip(*items, strict=True)
        return " ".join(texts), ("sequence", patterns)

    def generate_element(self, depth):
        if depth and self.rng.random() < 0.2:
            items = [self.generate_sequence(depth - 1) for _ in range(self.rng.randint(1, 2))]
            texts, patterns = zip(*items, strict=True)
            text, pattern = f"({' | '.join(texts)})", ("choice", patterns)
        else:
            text, pattern = self.generate_token()
        if self.rng.random() < 0.35:
            quantifier = self.rng.choice(list(QUANTIFIERS))
            return text + quantifier, ("repeat", pattern, *QUANTIFIERS[quantifier])
        return text, pattern

    def generate_token(self):
        label = self.rng.choice("abc") if self.rng.random() < 0.2 else None
        self.labels += [label] if label else []
        draw = self.rng.random()
        if draw < 0.25:
            text, test = "[]", ("and", [])
        elif draw < 0.5:
            text, test = self.generate_value("word")
        else:
            text, test = self.generate_boolean(self.generate_test, 2)
            text = f"[{text}]"
        return f"{label}:{text}" if label else text, ("token", test, label)

    def generate_boolean(self, generate_leaf, depth):
        if not depth or self.rng.random() < 0.7:
            return generate_leaf()
        left_text, left = self.generate_boolean(generate_leaf, depth - 1)
        operator = self.rng.choice("!&|")
        if operator == "!":
            return f"!({left_text})", ("not", left)
        right_text, right = self.generate_boolean(generate_leaf, depth - 1)
        name = "and" if operator == "&" else "or"
        return f"({left_text} {operator} {right_text})", (name, [left, right])

    def generate_test(self):
        attribute = self.rng.choice(list(self.vocabulary))
        text, test = self.generate_value(attribute)
        if self.rng.random() < 0.25:
            return f"{attribute}!={text}", ("not", test)
        return f"{attribute}={text}", test

    def generate_value(self, attribute):
        value, other = self.rng.choices(self.vocabulary[attribute], k=2)
        regex = self.rng.choice(
            [
                re.escape(value),
                re.escape(value),
                f"{re.escape(value)}|{re.escape(other)}",
                re.escape(value[:1]) + ".*",
                ".*" + re.escape(value[-1:]),
                re.escape(value) + "?" * bool(value),
            ]
        )
        ignores_case = self.rng.random() < 0.1
        quote = self.rng.choice('""\'')
        text = quote + regex.replace(quote, "\\" + quote) + quote + "%c" * ignores_case
        return text, ("value", attribute, regex, ignores_case)

    def generate_comparison(self):
        left, right = self.rng.choices(self.labels, k=2)
        if self.rng.random() < 0.3:
            text, test = self.generate_test()
            return f"{left}.{text}", ("label", left, test)
        attributes = [attribute for attribute in self.vocabulary if attribute != "suffix"]
        attribute = self.rng.choice(attributes)
        other = self.rng.choice(attributes) if self.rng.random() < 0.2 else attribute
        is_equal = self.rng.random() < 0.6
        text = f"{left}.{attribute} {'=' if is_equal else '!='} {right}.{other}"
        return text, ("compare", left, attribute, right, other, is_equal)


def generate_simple_query(rng, vocabulary, depth=1):
    """Return `(text, pattern)` in the simple syntax; the `word`s must not end sentences."""

    def build_token(regex, kind=None):
        tests = [("value", "word", regex, True), ("value", "kind", kind or ".*", False)]
        return "token", ("and", tests), None

    def generate_item():
        word, draw = rng.choice(vocabulary["word"]), rng.random()
        kind = "word" if word.isalpha() else "number" if word.isalnum() else None
        if draw < 0.1 and depth:
            text, pattern = generate_simple_query(rng, vocabulary, depth - 1)
            return f"({text})", pattern
        if draw < 0.2:
            return "*", build_token(".*", "word")
        if draw < 0.27:
            return "*{0,2}", ("repeat", build_token(".*", "word"), 0, 2)
        if draw < 0.4 and kind:
            return word[0] + "*", build_token(word[0] + ".*", kind)
        if draw < 0.45 and kind == "word":
            return "?" + word[1:], build_token("." + word[1:], kind)
        return rng.choice([word, word.upper()]), build_token(re.escape(word))

    branches = [
        list(zip(*(generate_item() for _ in range(rng.choice([1, 2, 2, 3]))), strict=True))
        for _ in range(rng.choice([1, 1, 2, 3]))
    ]
    text = "|".join(" ".join(texts) for texts, _ in branches)
    return text, ("choice", [("sequence", patterns) for _, patterns in branches])
