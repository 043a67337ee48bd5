/* One subschema being applied to one value, and the checks that the keywords make of it. */
#pragma once

#include "node.h"

typedef struct {
    const Schema *schema;
    const char *path;
    TextList *problems;
    size_t steps;
    Error failure; /* a limit, after which every visit fails at once */
} Validation;

struct Visit {
    Validation *validation;
    const Visit *outer;
    const Node *node;
    Value value;
    size_t member; /* where the value is in the outer one, or VISIT_IN_PLACE */
    int depth;
    bool quiet;      /* a problem only decides between alternatives, and is not listed */
    bool *evaluated; /* for each member, if the schema asks */
};

#define VISIT_IN_PLACE SIZE_MAX

/* The items of a list, or the entries of a map in order. */
size_t visit_member_count(const Visit *visit);

/* These say whether the value passes. A try is quiet. */
bool visit_apply(Visit *visit, const Node *node);
bool visit_try(Visit *visit, const Node *node);
bool visit_apply_to_member(Visit *visit, const Node *node, size_t member);
/* For a value that is only looked at: nothing of it counts as evaluated. */
bool visit_try_value(Visit *visit, const Node *node, Value value);

/* Counts work against the limit. False once it is spent. */
bool visit_spend(Visit *visit, size_t steps);
/* Notes a problem with the visited value, and returns false. */
bool visit_reject(Visit *visit, const char *format, ...) __attribute__((format(printf, 2, 3)));

typedef bool Check(Visit *visit, const Rule *rule);

/* Keywords that judge the value itself. */
Check check_type, check_const, check_enum, check_format, check_pattern, check_multiple_of,
    check_minimum, check_maximum, check_minimum_size, check_maximum_size, check_unique_items,
    check_required;

/* Keywords that apply subschemas. */
Check check_reference, check_dynamic_reference, check_recursive_reference, check_all_of,
    check_any_of, check_one_of, check_not, check_if, check_dependencies, check_properties,
    check_pattern_properties, check_additional_properties, check_property_names, check_items,
    check_additional_items, check_contains, check_unevaluated;
