#include "plan_findings.h"
#include "plan_lines.h"
#include "plan_text.h"

enum {
    TEXT_LIMIT = 4000
};

/* `special` are the bytes that would end the text, or begin another command. */
static void append_escaped(Buffer *out, const char *text, const char *special)
{
    AUTO(char) printable = text_printable(text, TEXT_LIMIT);
    for (const char *at = printable; *at; at++) {
        if (strchr(special, *at))
            buffer_printf(out, "%%%02X", *at);
        else
            buffer_append_byte(out, *at);
    }
}

static void annotate(const char *level, const Json *plan, const Json *place, const char *message)
{
    SCOPED(Buffer) line = {0};
    AUTO(char) title = plan_title(plan);
    buffer_printf(&line, "::%s ", level);
    if (json_at(place, "file")) {
        buffer_append_text(&line, "file=");
        append_escaped(&line, json_text(place, "file"), "%\n:,");
        buffer_printf(&line, ",line=%d,", (int)json_integer(place, "line"));
    }
    buffer_append_text(&line, "title=");
    append_escaped(&line, title, "%\n:,");
    buffer_append_text(&line, "::");
    append_escaped(&line, message, "%\n");
    buffer_append_byte(&line, '\n');
    output_text(line.data);
}

/* GitHub shows only ten of each level for a step, so those for one line are joined. */
static void annotate_findings(const Json *plan, const PlanFindings *findings)
{
    SCOPED(Buffer) joined = {0};
    VECTOR_EACH (finding, findings) {
        const PlanFinding *next = finding + 1;
        bool is_error = finding->danger <= DANGER_REFUSAL;
        buffer_printf(&joined, "%s%s: %s", joined.length ? "\n" : "", finding->label,
                      finding->text);
        if (next < findings->items + findings->count && next->place == finding->place &&
            (next->danger <= DANGER_REFUSAL) == is_error && joined.length < TEXT_LIMIT / 2)
            continue;
        annotate(is_error ? "error" : "warning", plan, finding->place, joined.data);
        buffer_truncate(&joined, 0);
    }
}

static void annotate_changes(const Json *plan)
{
    PlanCounts counts = plan_count(plan);
    AUTO(char) versions = plan_versions(plan);
    AUTO(char) message =
        text_format("%s: %zu to create, %zu to change", versions, counts.created, counts.changed);
    annotate("notice", plan, plan, message);
}

void plan_print_annotations(Json *plans)
{
    for (Danger danger = 0; danger < DANGER_NONE; danger++) {
        JSON_EACH (plan, plans) {
            if (plan_danger(plan) != danger)
                continue;
            SCOPED(PlanFindings) findings = plan_findings_make(plan);
            annotate_findings(plan, &findings);
            if (danger == DANGER_CHANGE)
                annotate_changes(plan);
        }
    }
}
