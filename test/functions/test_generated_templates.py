"""Random templates over random values. Most are well typed, so that they get past their start."""

import json

import pytest
import samples
from oracle import Refused, literal

# What each form gives and takes: S a string, I an int, N any number, B a bool, L a list, M a map,
# A anything.
FORMS = {
    "S": [
        *["upper S", "title S", "trim S", "quote A", "squote A", "toString A", "print A A"],
        "cat A A",
        *["printf `%v-%s|%5d` A S I", "toYaml A", "toJson A", "trunc I S", "nindent 2 S"],
        "b64enc S",
        *["replace S S S", "trimSuffix S S", "join S L", "typeOf A", "kindOf A", "sha256sum S"],
        *["default S S", "ternary S S B", "include T A", "tpl `<{{ . }}>` A", "toYamlPretty M"],
    ],
    "I": ["len L", "len M", "len S", "int A"],
    "N": ["add A N", "mul N N", "max N A", "float64 A", "floor A", "int64 N"],
    "B": [
        "not A",
        "empty A",
        "eq S S",
        "lt I I",
        "hasKey M S",
        "has A L",
        "contains S S",
        "deepEqual A A",
    ],
    "L": [
        *["list A A", "append L A", "prepend L A", "concat L L", "uniq L", "compact L", "rest L"],
        *["without L A", "splitList S S", "sortAlpha L", "reverse L", "pluck S M M", "until 3"],
    ],
    "M": [
        *["dict S A S A", "omit M S", "pick M S S", "set (deepCopy M) S A", "unset M S"],
        *["merge (deepCopy M) (deepCopy M)", "mergeOverwrite (deepCopy M) (deepCopy M)"],
        "fromJson (toJson M)",
    ],
    "A": [
        "default A A",
        "coalesce A A",
        "and A A",
        "or A A",
        "get M S",
        "index M S",
        "first L",
        "dig S A M",
    ],
}


class Generator:
    def __init__(self, rng, name):
        self.rng = rng
        self.name = name
        self.variables = []

    def leaf(self, kind):
        rng = self.rng
        own = [name for name, held in self.variables if kind in (held, "A")]
        if own and rng.random() < 0.4:
            return rng.choice(own)
        if kind == "A" and rng.random() < 0.4:
            return rng.choice(
                [".", "nil", "$.Values.absent", *(f"$.Values.M1.{key}" for key in "abc")]
            )
        if kind == "A":
            kind = rng.choice("SINBLM")
        if kind == "S" and rng.random() < 0.6:
            return literal(rng.choice(["a", "b", "c", "", " ", "é", rng.choice(samples.SCALARS)]))
        if kind == "I":
            return str(rng.randint(-2, 6))
        return f"$.Values.{kind}{rng.randrange(3)}"

    def operand(self, kind, depth):
        if depth == 0 or self.rng.random() < 0.4:
            return self.leaf(kind)
        return f"({self.pipeline(kind, depth - 1)})"

    def pipeline(self, kind, depth=2):
        forms = FORMS[self.rng.choice(list(FORMS)) if kind == "A" else kind]
        form = self.rng.choice(forms)
        *words, last = form.replace(")", " )").split()
        words = [self.word(word, depth) for word in words]
        if last in FORMS and depth and self.rng.random() < 0.4:
            return f"{self.pipeline(last, depth - 1)} | {' '.join(words)}"
        return " ".join([*words, self.word(last, depth)])

    def word(self, word, depth):
        if word == "T":
            return literal(self.name)
        return self.operand(word, depth) if word in FORMS else word

    def action(self, text):
        return (
            self.rng.choice(["{{ ", "{{- ", "{{"]) + text + self.rng.choice([" }}", " -}}", "}}"])
        )

    def body(self, depth, *declared, in_loop=False):
        outer = len(self.variables)
        self.variables += declared
        text = "".join(self.statement(depth, in_loop) for _ in range(self.rng.randint(1, 4)))
        del self.variables[outer:]
        return text

    def block(self, depth, in_loop):
        rng = self.rng
        if rng.random() < 0.4:
            head = self.action(f"range $k, $v := {self.pipeline(rng.choice('LM'))}")
            body = self.body(depth - 1, ("$k", "A"), ("$v", "A"), in_loop=True)
        else:
            head = self.action(f"{rng.choice(['if', 'with'])} {self.pipeline('A')}")
            body = self.body(depth - 1, in_loop=in_loop)
        if rng.random() < 0.4:
            body += self.action("else") + self.body(depth - 1)
        return head + body + self.action("end")

    def statement(self, depth, in_loop):
        rng = self.rng
        choice = rng.randrange(10)
        if choice < 2:
            return rng.choice([" ", "\n", "text: ", "\n  - é ", "{{/* note */}}"])
        if choice < 5 and depth:
            return self.block(depth, in_loop)
        if choice == 5:
            kind = rng.choice("SILM")
            name = f"${kind}{rng.randrange(2)}"
            sign = "=" if (name, kind) in self.variables and rng.random() < 0.5 else ":="
            text = self.action(f"{name} {sign} {self.pipeline(kind)}")
            self.variables.append((name, kind))
            return text
        if choice == 6 and in_loop:
            jump = self.action(rng.choice(["break", "continue"]))
            return self.action(f"if {self.pipeline('B')}") + jump + self.action("end")
        return self.action(self.pipeline("A"))

    def template(self):
        helper = (
            f"{{{{ define {literal(self.name)} }}}} [{{{{ toJson . }}}}{{{{ . }}}}]\n{{{{ end }}}}"
        )
        return helper + self.body(2)


def values(rng):
    makers = {
        "S": lambda: samples.text(rng)[:30].replace("\x85", ""),
        "N": lambda: rng.choice([0, 3, -1.5, 1e6]),
        "B": lambda: rng.random() < 0.5,
        "L": lambda: [samples.value(rng, 1) for _ in range(rng.randrange(4))],
        "M": lambda: samples.mapping(rng, 2),
    }
    made = {f"{kind}{number}": make() for kind, make in makers.items() for number in range(3)}
    return json.dumps(made).replace("\\ud83d\\ude00", "\\U0001F600")


@pytest.mark.parametrize("batch", range(4))
def test_generated_templates_match_helm(oracle, rng, batch):
    given = values(rng)
    templates = [Generator(rng, f"helper{batch}-{number}").template() for number in range(250)]
    rendered = [
        result for result in oracle.ours(templates, given) if not isinstance(result, Refused)
    ]
    assert len(rendered) > len(templates) / 2
    oracle.assert_same(templates, given)
