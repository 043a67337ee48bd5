#include "plan_text.h"

#include "plan_lines.h"

static void print_verdict(const Json *plan)
{
    if (json_text_is(plan, "refused", "result"))
        output_line(COLOUR_RED, "Refused (%s): %s", json_text(plan, "reason"),
                    json_text(plan, "message"));
    else if (json_text_is(plan, "error", "result"))
        output_line(COLOUR_RED, "Error: %s", json_text(plan, "message"));
    else
        output_line(COLOUR_BOLD, "%s",
                    json_text_is(plan, "changes", "result") ? "These changes would be made."
                                                            : "No changes.");
}

void plan_print_lines(const Json *plan)
{
    SCOPED(PlanLines) lines = plan_lines_make(plan);
    VECTOR_EACH (line, &lines) {
        if (line->depth == 0)
            output_line(COLOUR_PLAIN, "%s", "");
        output_line(line->colour, "%*s%s%s", line->depth ? 4 * line->depth - 2 : 0, "",
                    (char[]){line->sign, ' ', '\0'}, line->text);
    }
}

char *plan_title(const Json *plan)
{
    if (!*json_text(plan, "release"))
        return text_format("%s:%d", json_text(plan, "file"), (int)json_integer(plan, "line"));
    return text_format("%s %s", json_text(plan, "kind"), json_text(plan, "release"));
}

static void print_plan(const Json *plan)
{
    AUTO(char) subject = plan_subject(plan);
    AUTO(char) title = plan_title(plan);
    output_line(COLOUR_BOLD, "%s%s%s", title,
                !*subject                   ? ""
                : json_at(plan, "deletion") ? " "
                                            : ": ",
                subject);
    plan_print_lines(plan);
    output_line(COLOUR_PLAIN, "%s", "");
    print_verdict(plan);
}

void plan_print_text(Json *plans)
{
    AUTO(Json) common = plan_take_common_notes(plans);
    JSON_EACH (plan, plans) {
        print_plan(plan);
        if (json_next(plan))
            output_line(COLOUR_PLAIN, "%s", "");
    }
    if (!json_first(plans))
        output_line(COLOUR_BOLD, "No release changes.");
    plan_print_lines(common);
}
