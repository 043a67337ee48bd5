/* One release's result in words, for the terminal and for Markdown. */
#pragma once

#include "output.h"

typedef struct {
    Colour colour;
    int depth; /* 0 for a heading */
    char sign; /* one of + - ~ = !, or 0 */
    char *text;
} PlanLine;

typedef VECTOR(PlanLine) PlanLines;

/* Everything between the title and the verdict. */
PlanLines plan_lines_make(const Json *plan);
void plan_lines_clear(PlanLines *lines);
DEFINE_SCOPED(PlanLines, plan_lines_clear)

/* "greeter 0.2.0, revision 3", what becomes of a deleted release, or "". */
char *plan_subject(const Json *plan);
/* "greeter 0.1.0 -> 0.2.0" */
char *plan_versions(const Json *plan);
/* Of an item of `objects` or `steps`. */
char *plan_object_title(const Json *object);

/* Takes the notes that several results all have out of them, and returns a result with only those.
 */
Json *plan_take_common_notes(Json *plans);
