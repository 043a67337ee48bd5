#include "plan_lines.h"

#include "keelson/operator/import.h"

enum {
    VALUE_LIMIT = 200,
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
                text_format(
                    "%s%s%s%s%s%s", version, *version ? " " : "", path, *path ? " " : "", look.word,
                    json_is_true(change, "warning") ? " (not checked against objects)" : ""));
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

static void add_value(PlanLines *lines, Look look, const Json *field, const char *side)
{
    if (!json_at(field, side))
        return;
    AUTO(char) printed = json_print(json_at(field, side));
    AUTO(char) value = text_printable(printed, VALUE_LIMIT);
    add(lines, 2, look, text_format("%s: %s", json_text(field, "path"), value));
}

static char *title_of(const Json *object)
{
    const char *namespace = json_text(object, "namespace");
    return text_format("%s %s%s%s%s", json_text(object, "kind"), namespace, *namespace ? "/" : "",
                       json_text(object, "name"),
                       json_is_true(object, "saved") ? " (saved first)" : "");
}

static void add_object(PlanLines *lines, const Json *object)
{
    Look look = look_of(json_text(object, "action"));
    add(lines, 1, look, title_of(object));
    if (text_equal(look.word, "Recreate"))
        add(lines, 2, doubtful, text_copy("is deleted and made anew"));
    if (json_at(object, "reason"))
        add(lines, 2, (Look){.colour = look.colour},
            text_format("is retained: %s", json_text(object, "reason")));
    JSON_EACH (field, json_at(object, "fields")) {
        add_value(lines, removed, field, "before");
        add_value(lines, added, field, "after");
    }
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
        AUTO(char) title = title_of(step);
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
    return text_format("%s %s, revision %d", json_text(plan, "chart", "name"),
                       json_text(plan, "chart", "version"), (int)json_integer(plan, "revision"));
}

static bool is_common(const Json *plans, const char *note)
{
    JSON_EACH (plan, plans)
        if (!json_has_text(json_at(plan, "notes"), note))
            return false;
    return json_count(plans) > 1;
}

Json *plan_take_common_notes(Json *plans)
{
    Json *common = json_array();
    JSON_EACH (note, json_at(json_first(plans), "notes"))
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
