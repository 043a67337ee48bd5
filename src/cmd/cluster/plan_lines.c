#include "plan_lines.h"

#include "keelson/base/line_diff.h"

enum {
    VALUE_LIMIT = 200,
    CONTEXT_LINES = 2,
    DIFF_LINES_SHOWN = 200,
    ADDITIONS_SHOWN = 10,
    UNUSED_SHOWN = 50,
    OTHER_STEPS_SHOWN = 20,
};

typedef struct {
    const char *word;
    char sign;
    Colour colour;
} Look;

static const Look plain = {"", 0, COLOUR_PLAIN};
static const Look added = {"", '+', COLOUR_GREEN};
static const Look removed = {"", '-', COLOUR_RED};
static const Look changed = {"", '~', COLOUR_YELLOW};
static const Look wrong = {"", '!', COLOUR_RED};
static const Look doubtful = {"", '!', COLOUR_YELLOW};

static const Look looks[] = {
    {"Created", '+', COLOUR_GREEN},    {"Create", '+', COLOUR_GREEN},
    {"FieldAdded", '+', COLOUR_GREEN}, {"VersionAdded", '+', COLOUR_GREEN},
    {"Dropped", '-', COLOUR_RED},      {"Prune", '-', COLOUR_RED},
    {"Delete", '-', COLOUR_RED},       {"Deleted", '-', COLOUR_RED},
    {"FieldRemoved", '-', COLOUR_RED}, {"VersionRemoved", '-', COLOUR_RED},
    {"Conflict", '!', COLOUR_RED},     {"Unchanged", '=', COLOUR_PLAIN},
    {"Shared", '=', COLOUR_PLAIN},     {"KeptNewer", '=', COLOUR_PLAIN},
    {"Skipped", '=', COLOUR_PLAIN},    {"Kept", '=', COLOUR_PLAIN},
    {"Retain", '!', COLOUR_YELLOW},    {"Recreate", '!', COLOUR_YELLOW},
};

static Look look_of(const char *word)
{
    for (size_t i = 0; i < LENGTH(looks); i++)
        if (text_equal(word, looks[i].word))
            return looks[i];
    return (Look){word, changed.sign, changed.colour};
}

/* Takes `text` over. */
static void add(PlanLines *lines, int depth, Look look, char *text)
{
    VECTOR_PUSH(lines,
                (PlanLine){.colour = look.colour, .depth = depth, .sign = look.sign, .text = text});
}

static void add_changes(PlanLines *lines, const Json *changes)
{
    size_t additions = 0;
    JSON_EACH (change, changes) {
        Look look = look_of(json_text(change, "change"));
        const char *version = json_text(change, "version");
        const char *path = json_text(change, "path");
        if (!text_equal(look.word, "FieldAdded") || ++additions <= ADDITIONS_SHOWN)
            add(lines, 2, look,
                text_format("%s%s%s%s%s%s", version, *version ? " " : "", path, *path ? " " : "",
                            look.word,
                            json_is_true(change, "mayHarm")   ? " (could harm objects)"
                            : json_is_true(change, "warning") ? " (not checked against objects)"
                                                              : ""));
    }
    if (additions > ADDITIONS_SHOWN)
        add(lines, 2, added, text_format("%zu more fields", additions - ADDITIONS_SHOWN));
}

static void add_crd(PlanLines *lines, const Json *item, const Json *findings)
{
    Look look = look_of(json_text(item, "action"));
    int objects = (int)json_integer(item, "objects");
    add(lines, 1, look, text_format("%s: %s", json_text(item, "name"), look.word));
    add_changes(lines, json_at(item, "changes"));
    if (json_at(item, "reason"))
        add(lines, 2, plain, text_format("stays, since %s", json_text(item, "reason")));
    if (objects)
        add(lines, 2, removed,
            text_format("with %d other object%s, saved first", objects, PLURAL(objects)));
    if (json_at(item, "objects") && text_equal(look.word, "Dropped"))
        add(lines, 2, removed, text_copy("is deleted"));
    if (json_at(item, "migratesTo"))
        add(lines, 2, changed,
            text_format("its objects move to %s first", json_text(item, "migratesTo")));
    JSON_EACH (finding, findings)
        if (json_equal(json_at(finding, "crd"), json_at(item, "name")))
            add(lines, 2, wrong, text_copy(json_text(finding, "message")));
}

static void add_value(PlanLines *lines, Look look, const char *path, const char *printed,
                      size_t start)
{
    if (!printed)
        return;
    AUTO(char) value = text_printable(printed + start, VALUE_LIMIT);
    add(lines, 2, look, text_format("%s: %s%s", path, start ? "..." : "", value));
}

static bool is_text_or_absent(const Json *value)
{
    return !value || json_type(value) == JSON_STRING;
}

static bool has_lines(const Json *field)
{
    return is_text_or_absent(json_at(field, "before")) &&
           is_text_or_absent(json_at(field, "after")) &&
           (strchr(json_text(field, "before"), '\n') || strchr(json_text(field, "after"), '\n'));
}

static void add_line_diff(PlanLines *lines, const Json *field)
{
    DiffLines diff =
        line_diff(json_text(field, "before"), json_text(field, "after"), CONTEXT_LINES);
    add(lines, 2, changed, text_format("%s:", json_text(field, "path")));
    for (size_t i = 0; i < diff.count && i < DIFF_LINES_SHOWN; i++) {
        const DiffLine *line = &diff.items[i];
        Look look = line->sign == '+' ? added : line->sign == '-' ? removed : plain;
        add(lines, 3, look,
            line->sign == '@' ? text_format("@@ line %zu", line->number)
                              : text_format("%.*s", (int)strcspn(line->text, "\n"), line->text));
    }
    if (diff.count > DIFF_LINES_SHOWN)
        add(lines, 3, plain,
            text_format("@@ %zu more lines, which -o json has", diff.count - DIFF_LINES_SHOWN));
    free(diff.items);
}

static void add_field(PlanLines *lines, const Json *field)
{
    if (has_lines(field)) {
        add_line_diff(lines, field);
        return;
    }
    AUTO(char) before = json_at(field, "before") ? json_print(json_at(field, "before")) : NULL;
    AUTO(char) after = json_at(field, "after") ? json_print(json_at(field, "after")) : NULL;
    size_t same = 0;
    while (before && after && before[same] && before[same] == after[same])
        same++;
    /* A long value is shown from a little before its change, at the start of a character. */
    size_t start =
        same > VALUE_LIMIT / 2 && !text_equal(before, after) ? same - VALUE_LIMIT / 4 : 0;
    while (start && (before[start] & 0xC0) == 0x80)
        start--;
    add_value(lines, removed, json_text(field, "path"), before, start);
    add_value(lines, added, json_text(field, "path"), after, start);
}

char *plan_object_title(const Json *object)
{
    const char *namespace = json_text(object, "namespace");
    return text_format("%s %s%s%s%s", json_text(object, "kind"), namespace, *namespace ? "/" : "",
                       json_text(object, "name"),
                       json_is_true(object, "saved") ? " (saved first)" : "");
}

static void add_object(PlanLines *lines, const Json *object)
{
    Look look = look_of(json_text(object, "action"));
    add(lines, 1, look, plan_object_title(object));
    if (text_equal(look.word, "Recreate"))
        add(lines, 2, doubtful, text_copy("is deleted and made anew"));
    if (json_at(object, "reason"))
        add(lines, 2, (Look){.colour = look.colour},
            text_format("is retained: %s", json_text(object, "reason")));
    JSON_EACH (field, json_at(object, "fields"))
        add_field(lines, field);
}

static void add_heading(PlanLines *lines, const char *heading)
{
    add(lines, 0, (Look){.colour = COLOUR_BOLD}, text_copy(heading));
}

static const Json *section(PlanLines *lines, const char *heading, const Json *items)
{
    if (json_first(items))
        add_heading(lines, heading);
    return items;
}

static void add_unused(PlanLines *lines, const char *heading, const Json *values, bool read_before)
{
    size_t count = 0;
    JSON_EACH (value, values) {
        if (json_is_true(value, "readBefore") != read_before || ++count > UNUSED_SHOWN)
            continue;
        if (count == 1)
            add_heading(lines, heading);
        const char *path = json_text(value, "path");
        add(lines, 1, read_before ? wrong : doubtful,
            json_at(value, "hint")
                ? text_format("%s (did you mean %s?)", path, json_text(value, "hint"))
                : text_copy(path));
    }
    if (count > UNUSED_SHOWN)
        add(lines, 1, doubtful, text_format("%zu more", count - UNUSED_SHOWN));
}

static void add_route(PlanLines *lines, const Json *route)
{
    SCOPED(TextList) versions = {0};
    json_read_texts(&versions, section(lines, "Route", route));
    if (versions.count)
        add(lines, 1, plain, text_list_join(&versions, " -> "));
}

/* What the operator writes beside the changes that the other sections show. */
static bool is_other_step(const Json *step)
{
    const char *action = json_text(step, "action");
    if (text_ends_with(json_text(step, "wave"), "Hooks"))
        return json_is_true(step, "saved") || json_at(step, "reason");
    return text_equal(action, "Apply") || text_equal(action, "Undecided");
}

static void add_other_steps(PlanLines *lines, const Json *steps)
{
    size_t count = 0;
    JSON_EACH (step, steps) {
        if (!is_other_step(step) || ++count > OTHER_STEPS_SHOWN)
            continue;
        if (count == 1)
            add_heading(lines, "Other steps");
        AUTO(char) title = plan_object_title(step);
        add(lines, 1, changed,
            text_format("%s: %s%s%s", title, json_text(step, "action"),
                        json_at(step, "reason") ? ", since " : "", json_text(step, "reason")));
    }
    if (count > OTHER_STEPS_SHOWN)
        add(lines, 1, changed, text_format("%zu more", count - OTHER_STEPS_SHOWN));
}

PlanLines plan_lines_make(const Json *plan)
{
    PlanLines lines = {0};
    add_route(&lines, json_at(plan, "route"));
    JSON_EACH (item, section(&lines, "CRDs", json_at(plan, "crds", "items")))
        add_crd(&lines, item, json_at(plan, "crds", "findings"));
    JSON_EACH (object, section(&lines, "Objects", json_at(plan, "objects")))
        add_object(&lines, object);
    JSON_EACH (hook, section(&lines, "Hooks", json_at(plan, "hooks")))
        add(&lines, 1, plain,
            text_format("%s: %s %s", json_text(hook, "event"), json_text(hook, "kind"),
                        json_text(hook, "name")));
    add_other_steps(&lines, json_at(plan, "steps"));
    const Json *unused = json_at(plan, "unusedValues");
    add_unused(&lines, "Values that the deployed revision reads, and this one does not", unused,
               true);
    add_unused(&lines, "Values that nothing reads", unused, false);
    JSON_EACH (warning, section(&lines, "Warnings", json_at(plan, "warnings")))
        add(&lines, 1, doubtful, text_copy(json_as_text(warning)));
    JSON_EACH (difference, section(&lines, "Until it moves to Keelson", json_at(plan, "flux")))
        add(&lines, 1, doubtful, text_copy(json_as_text(difference)));
    JSON_EACH (note, section(&lines, "Notes", json_at(plan, "notes")))
        add(&lines, 1, plain, text_format("%s.", json_as_text(note)));
    return lines;
}

void plan_lines_clear(PlanLines *lines)
{
    VECTOR_EACH (line, lines)
        free(line->text);
    free(TAKE(*lines).items);
}

char *plan_subject(const Json *plan)
{
    if (json_text_is(plan, "HandOver", "deletion"))
        return text_format("is deleted, and its release is handed to %s",
                           json_text(plan, "successor"));
    if (json_at(plan, "deletion"))
        return text_format("is deleted, and its release is %s",
                           json_text_is(plan, "Orphan", "deletion") ? "left to Helm"
                                                                    : "uninstalled");
    if (!json_at(plan, "chart"))
        return text_copy("");
    if (!json_at(plan, "revision"))
        return plan_versions(plan);
    return text_format("%s %s, revision %d", json_text(plan, "chart", "name"),
                       json_text(plan, "chart", "version"), (int)json_integer(plan, "revision"));
}

char *plan_versions(const Json *plan)
{
    const Json *after = json_at(plan, "chart"), *before = json_at(plan, "previous");
    const Json *first = before ? before : after;
    bool is_other = before && after && !json_equal(json_at(before, "name"), json_at(after, "name"));
    Buffer text = {0};
    buffer_printf(&text, "%s%s%s", json_text(first, "name"),
                  *json_text(first, "version") ? " " : "", json_text(first, "version"));
    if (is_other ||
        (before && after && !json_equal(json_at(before, "version"), json_at(after, "version"))))
        buffer_printf(&text, " -> %s%s%s", is_other ? json_text(after, "name") : "",
                      is_other ? " " : "", json_text(after, "version"));
    return buffer_take(&text);
}

static bool is_common(const Json *plans, const char *note)
{
    JSON_EACH (plan, plans)
        if (*json_text(plan, "release") && !json_has_text(json_at(plan, "notes"), note))
            return false;
    return json_count(plans) > 1;
}

Json *plan_take_common_notes(Json *plans)
{
    Json *common = json_array();
    const Json *first = json_first(plans);
    while (first && !*json_text(first, "release"))
        first = json_next(first);
    JSON_EACH (note, json_at(first, "notes"))
        if (is_common(plans, json_as_text(note)))
            json_append(common, json_copy(note));
    JSON_EACH (plan, plans) {
        Json *own = json_array();
        JSON_EACH (note, json_at(plan, "notes"))
            if (!json_has_text(common, json_as_text(note)))
                json_append(own, json_copy(note));
        json_set(plan, "notes", own);
    }
    Json *result = json_object();
    json_set(result, "notes", common);
    return result;
}
