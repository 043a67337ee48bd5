/* What `keelson template` prints or writes. It is composed under confinement and delivered outside.
 */
#pragma once

#include "keelson/chart/render.h"

typedef struct {
    bool include_crds;
    bool no_hooks;
    bool skip_tests;
    TextList show_only;
    const char *directory;   /* in place of standard output */
    bool under_release_name; /* inside that directory */
} TemplateOutput;

bool template_output_compose(const TemplateOutput *output, const Render *render, Buffer *composed,
                             Error *err);
bool template_output_deliver(const TemplateOutput *output, Span composed, Error *err);
