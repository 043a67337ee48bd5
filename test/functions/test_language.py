"""The template language: its syntax, control flow, variables and rules for nil."""

from oracle import action, shown

VALUES = """
none: null
text: hello
zero: 0
list: [a, null, {k: v}]
map: {b: 2, a: 1, B: null, é: {deep: [1]}}
"""


def test_white_space_and_comments(oracle):
    oracle.assert_same(
        [
            *["a {{- 1 -}} b", "a\n\t{{- 1 }}\r\n b", "a {{-1}} b", "a {{- -1 -}} b", "{{1 -}}  "],
            *["a {{-\n1\n-}} b", "a {{ 1  -}} b", "a {{ 1-}} b", "{{- -}}", "{{}}", "{{ }}", "{{-"],
            *["a {{/* c */}} b", "a {{- /* c\n}} */ -}} b", "{{ /* c */}}", "{{/* c */ }}"],
            "{{/*/}}",
            *["{{-  /* c */}}", "{{/* c", "a }} { { b {", "{{{ 1 }}", "{{ 1 }}}", "{{ 1", ""],
            "\0é",
            *["\xa0{{- 1 -}}\xa0", "\f{{- 1 -}}\v", '{{ print\n  "a"\n  | upper\n}}', "<no value>"],
        ]
    )


def test_literals(oracle):
    numbers = """0 -0 +7 1_000 1__0 0x1F 0X1e -0x1e 0o17 017 08 0b101 1.0 .5 5. -.5 1e3 1E-2 1e 1e400
        0x1p-2 0x1.8 1_0.5 09.5 9223372036854775807 9223372036854775808 -9223372036854775808
        99999999999999999999 1i 1+2i 1.5e1-2i 0i 1+2 1x - + 1.2.3 0x 0_7 'a' 'é' '\\n' '\\'' '\\x80'
        '\\u00e9' '\\101' '' 'ab' '\\"' '"' true false nil"""
    strings = [
        *[r'"\a\b\f\n\r\t\v\\\""', r'"\x41\101\u00e9\U0001F600\xff"', r'"\q"', r'"\'"', r'"\400"'],
        *[r'"\ud800"', r'"\x4"', '"a\nb"', "`a\r\nb\\n`", '"}}"', "`{{`", '"a', "`a", '"é"'],
        '"a"b',
    ]
    oracle.assert_same(
        [shown(text) for text in numbers.split() + strings]
        + [
            action(f"{call} {text}")
            for text in numbers.split()
            for call in ("round 1 0", "plural `` `s`")
        ]
    )


def test_pipelines(oracle):
    expressions = [
        *["1 | print 2 | print 3", "1 |", "| 1", "1 | | print", "1 | 2", '1 | "a"', "1 | .", "1 2"],
        *["1 | .Values.text", "1 | (print)", "1 | $", "(1) 2", "((1))", "()", "(1", "1)"],
        "print(1)",
        *["print (1)(2)", "print 1|print", '"a".b', "1 .b", "true.b", "nil.b", "..b", "(1).b"],
        "$.1",
        *["(.Values).text", "(.Values.map).é.deep", "$.Values.text", ".Values .text", "dict.a"],
        *["print dict", "print list.a", "nosuch", "print 1, 2", "print #", ".Values.a-b"],
        ".Values.",
        *[".Values.text.more", ".Values.list.k", ".Values.text 1", "print if", "end", "else"],
        "hello",
        *["and 1 0 (fail 1)", "or 0 2 (fail 1)", "0 | or 0", "3 | and 1", "3 | and 0", "3 | or"],
        "or",
        *['index .Values.list 2 "k"', "index .Values.list 1 0", 'index .Values "no" "more"'],
    ]
    oracle.assert_same(map(action, expressions), VALUES)


def test_nil_in_a_map_differs_from_no_value(oracle):
    nils = [
        ".Values.none",
        ".Values.absent",
        "(.Values.none)",
        "$x",
        "(index .Values.list 1)",
        "nil",
    ]
    uses = [
        *["%s", "%s.a", "%s.a.b", "print %s", "quote %s", "upper %s", 'hasKey %s "a"', "len %s"],
        *['%s | pluck "a"', "%s | upper", "eq %s 1", "eq %s nil", "eq %s (concat)", "not %s"],
        *["(or %s).a", "toYaml %s", "merge %s (dict 1 2)", 'set %s "a" 1', "%s.a 1", "html %s"],
    ]
    oracle.assert_same(
        ["{{ $x := .Values.none }}" + action(use % nil) for nil in nils for use in uses]
        + [
            "{{ range $x := list nil }}" + action(use % nil) + "{{ end }}"
            for nil in (".", "$x")
            for use in uses
        ],
        VALUES,
    )


def test_variables(oracle):
    oracle.assert_same(
        [
            "{{ $a := 1 }}{{ if 1 }}{{ $a := 2 }}{{ $a }}{{ end }}{{ $a }}",
            "{{ $a := 1 }}{{ if 1 }}{{ $a = 2 }}{{ end }}{{ $a }}",
            "{{ $a := 1 }}{{ $a := add $a 1 }}{{ $a }}",
            "{{ if $a := 0 }}{{ else }}{{ $a }}{{ end }}",
            "{{ if 0 }}{{ $a := 1 }}{{ else }}{{ $a }}{{ end }}",
            "{{ $a := 3 }}{{ if 0 }}{{ $a := 1 }}{{ else }}{{ $a }}{{ end }}",
            "{{ if $a := 1 }}{{ end }}{{ if 0 }}{{ $a }}{{ end }}",
            "{{ print ($a := 1) $a }}{{ $a }}",
            *["{{ $a := $a }}", "{{ $a = 1 }}", "{{ if 0 }}{{ $a = 1 }}{{ end }}"],
            "{{ $a:=1 }}{{$a}}",
            *["{{ $a := 1 }}{{ $a=2 }}", "{{ $a, $b := 1 }}", "{{ $a := }}"],
            "{{ $é_1 := 1 }}{{ $é_1 }}",
            *["{{ $ := 1 }}{{ $ }}", "{{ $ = 1 }}{{ $ }}", "{{ $a := nil }}"],
            "{{ $1 := 2 }}{{ $1 }}",
            *["{{ $a := dict }}{{ $a.b := 1 }}", "{{ $a := $b := 1 }}", "{{ $a : 1 }}"],
        ]
    )


def test_conditions(oracle):
    subjects = ["0", "0.0", '""', '"0"', "list", "list 0", "dict", ".Values.none", "now", "0i"]
    oracle.assert_same(
        [f"{{{{ if {subject} }}}}y{{{{ else }}}}n{{{{ end }}}}" for subject in subjects]
        + [
            "{{ if 0 }}a{{ else if 0 }}b{{ else if 1 }}c{{ else }}d{{ end }}",
            "{{ with 0 }}a{{ else with $x := 2 }}{{ . }}{{ $x }}{{ else }}c{{ end }}",
            "{{ with 0 }}a{{ else }}{{ .Values.text }}{{ end }}",
            "{{ with 0 }}a{{ else if 1 }}b{{ end }}",
            "{{ if 0 }}a{{ else with 1 }}b{{ end }}",
            "{{ if 0 }}{{ else }}{{ else }}{{ end }}",
            *["{{ if }}{{ end }}", "{{ if 1 }}", "{{ if 1 }}{{ end 1 }}"],
            "{{if(1)}}a{{else}}b{{end}}",
        ],
        VALUES,
    )


def test_ranges(oracle):
    subjects = [".Values.list", ".Values.map", ".Values.none", "3", "0", "-1", "(int64 2)", '"ab"']
    subjects += [".Values.zero", "list", "true", 'split "," "a,b,c,d,e,f,g,h,i,j,k"']
    heads = [
        ("", "."),
        ("$v :=", "$v"),
        ("$k, $v :=", "$k $v"),
        ("$a, $b =", "$a $b"),
        ("$a =", "$a"),
    ]
    oracle.assert_same(
        [
            "{{ $a := 0 }}{{ $b := 0 }}"
            + action(f"range {head} {subject}")
            + shown(f"list {names}")
            + "{{ else }}empty{{ end }}{{ $a }}{{ $b }}"
            for subject in subjects
            for head, names in heads
        ]
        + [
            "{{ range 5 }}{{ if eq . 1 }}{{ continue }}{{ else if eq . 3 }}{{ break }}{{ end }}{{ . }}{{ end }}",
            "{{ range 2 }}a{{ range 0 }}{{ else }}{{ break }}{{ end }}b{{ end }}",
            "{{ range 2 }}a{{ range 0 }}{{ else }}{{ continue }}{{ end }}b{{ end }}",
            "{{ range 0 }}{{ else }}{{ break }}{{ end }}",
            "{{ range 0 }}{{ else if 1 }}{{ end }}",
            "{{ range 1 }}{{ break 1 }}{{ end }}",
            "{{ range $a, $b, $c := list }}{{ end }}",
            "{{ range $a, 1 }}{{ end }}",
            '{{ range $k, $v := .Values.map }}{{ $_ := unset $.Values.map "b" }}{{ $_ := set $.Values.map "c" 1 }}{{ $k }}{{ $v }}{{ end }}',
        ],
        VALUES,
    )


def test_named_templates(oracle):
    cases = [
        '{{ define "N" }}<{{ . }}{{ $ }}>{{ end }}{{ template "N" 1 }}{{ template "N" }}{{ include "N" nil | len }}',
        '{{ block "N" 2 }}{{ . }}{{ end }}{{ template `N` 3 | add 1 }}',
        '{{ define "N" }}a{{ end }}{{ define "N" }} {{/* c */}} {{ end }}{{ template "N" }}',
        '{{ define "N" }} {{ end }}{{ define "N" }}b{{ end }}{{ template "N" }}',
        '{{ define "N" }}a{{ end }}{{ define "N" }}b{{ end }}',
        '{{ define "N" }}{{ if . }}{{ . }}{{ include "N" (sub . 1) }}{{ end }}{{ end }}{{ include "N" 1000 | len }}',
        '{{ define "N" }}{{ if . }}{{ include "N" (sub . 1) }}{{ end }}{{ end }}{{ include "N" 1001 }}',
        '{{ $a := 1 }}{{ define "N" }}{{ $a }}{{ end }}',
        '{{ range 1 }}{{ block "N" 1 }}{{ break }}{{ end }}{{ end }}',
        '{{ if 1 }}{{ define "N" }}{{ end }}{{ end }}',
        *['{{ template "N" }}', '{{ include "N" . }}', "{{ template .N }}"],
        '{{ block "N" }}{{ end }}',
        '{{ define "N" }}a{{ end }}{{ tpl `{{ define "N" }}b{{ end }}{{ include "N" . }}{{ tpl "{{ template \\"N\\" }}" . }}` . }}{{ template "N" }}',
        '{{ define "N" }}a{{ end }}{{ tpl `{{ define "N" }}{{ end }}{{ template "N" }}` . }}',
        '{{ tpl `{{ define "N" }}b{{ end }}` . }}{{ template "N" }}',
        '{{ tpl "{{ .none }}<no value>" dict | len }}{{ tpl "" . }}{{ tpl "{{ . }}" 1 }}{{ tpl "a<no value>" nil | len }}',
        '{{ tpl `{{ tpl "{{/* c */}}" . }}x` . }}',
        *['{{ tpl "{{" . }}', '{{ fail "stop" }}', '{{ required "x" "" }}'],
        '{{ required "x" nil }}',
        '{{ required "x" 0 }}{{ required "x" false }}{{ required "x" list }}',
    ]
    oracle.assert_same(case.replace("N", f"n{number}") for number, case in enumerate(cases))
