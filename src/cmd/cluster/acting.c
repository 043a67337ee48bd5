/* The commands that ask the operator for something. */
#include <signal.h>
#include <strings.h>
#include <unistd.h>

#include "answers.h"
#include "output.h"
#include "release_plan.h"
#include "selection.h"

typedef struct {
    Selection selection;
    Patience patience;
    OnCallRequest request;
} Acting;

// clang-format off
#define ONE_FLAGS(call, acting) \
    PATIENCE_FLAGS(&(acting)->patience), SELECTION_FLAGS(call, &(acting)->selection), OUTPUT_FLAG(call), CLUSTER_FLAGS(call)
#define MANY_FLAGS(call, acting) \
    {"all", 0, NULL, "every ChartRelease of the namespace, or with -A of the cluster", .enabled = &(acting)->selection.all}, \
    ONE_FLAGS(call, acting)
// clang-format on

static bool ask_of_many(const Invocation *call, Acting *acting, Error *err)
{
    AUTO(Json) resources = selection_find_some(call, &acting->selection, err);
    return resources && answers_get(call, resources, &acting->request, &acting->patience, err);
}

static bool ask_of_one(const Invocation *call, const Acting *acting, const Json *resource,
                       Error *err)
{
    AUTO(Json) resources = json_build("[%j]", resource);
    return answers_get(call, resources, &acting->request, &acting->patience, err);
}

bool command_suspend(Invocation *call, Error *err)
{
    Acting acting = {.patience.waits = true,
                     .request.verb = ASK_TO_SUSPEND,
                     .request.text = "by keelson suspend"};
    const Flag flags[] = {
        {"message", 'm', "TEXT", "why, for `keelson status` to show", .text = &acting.request.text},
        MANY_FLAGS(call, &acting)};
    Syntax syntax = {
        "keelson suspend NAME [FLAG...]",
        "Has the operator leave a release alone, until `keelson resume`. The spec is not changed,\n"
        "so a GitOps tool does not undo it.\n\n"
        "Example: keelson suspend web -n shop --message 'restoring the database'",
        flags, LENGTH(flags), .max_operands = 1};
    return invocation_begin(call, &syntax, err) && ask_of_many(call, &acting, err);
}

bool command_resume(Invocation *call, Error *err)
{
    Acting acting = {.patience.waits = true, .request.verb = ASK_TO_UNSUSPEND};
    const Flag flags[] = {MANY_FLAGS(call, &acting)};
    Syntax syntax = {"keelson resume NAME [FLAG...]",
                     "Ends a suspension. After a rollback, it lets the upgrade that was undone go "
                     "ahead again.\n\n"
                     "Example: keelson resume web -n shop",
                     flags, LENGTH(flags), .max_operands = 1};
    return invocation_begin(call, &syntax, err) && ask_of_many(call, &acting, err);
}

bool command_reconcile(Invocation *call, Error *err)
{
    Acting acting = {.patience.waits = true, .request.verb = ASK_TO_RECONCILE};
    bool forces = false;
    const Flag flags[] = {{"force", 0, NULL,
                           "render a new revision, so that each lookup is read again",
                           .enabled = &forces},
                          MANY_FLAGS(call, &acting)};
    Syntax syntax = {"keelson reconcile NAME [FLAG...]",
                     "Has the operator look at a release now, and try again what has failed.\n\n"
                     "Example: keelson reconcile -l team=shop -A",
                     flags, LENGTH(flags), .max_operands = 1};
    if (!invocation_begin(call, &syntax, err))
        return false;
    if (forces)
        acting.request.verb = ASK_TO_RENDER;
    return ask_of_many(call, &acting, err);
}

bool command_rotate(Invocation *call, Error *err)
{
    Acting acting = {.patience.waits = true, .request.verb = ASK_TO_ROTATE};
    const Flag flags[] = {ONE_FLAGS(call, &acting)};
    Syntax syntax = {
        "keelson rotate NAME [FLAG...]",
        "Makes a new revision in which the passwords, keys and certificates that the chart\n"
        "generates are made anew.\n\n"
        "Example: keelson rotate web -n shop",
        flags, LENGTH(flags), .max_operands = 1};
    AUTO(Json) resource = selection_begin_one(call, &syntax, &acting.selection, err);
    return resource && ask_of_one(call, &acting, resource, err);
}

bool command_test(Invocation *call, Error *err)
{
    Acting acting = {.patience.waits = true, .request.verb = ASK_TO_TEST};
    const Flag flags[] = {MANY_FLAGS(call, &acting)};
    Syntax syntax = {
        "keelson test NAME [FLAG...]",
        "Has the operator run the test hooks of the deployed revision. A failure makes this\n"
        "command fail, and leaves the release Ready.\n\n"
        "Example: keelson test web -n shop",
        flags, LENGTH(flags), .max_operands = 1};
    return invocation_begin(call, &syntax, err) && ask_of_many(call, &acting, err);
}

static bool show_rollback(const Invocation *call, const Acting *acting, Json *resource, Error *err)
{
    AUTO(Json) patch = on_call_make_patch(resource, &acting->request, err);
    if (!patch)
        return false;
    json_merge(resource, patch);
    AUTO(Json) plan = release_plan_make(call, resource, false, err);
    if (plan)
        release_plan_print(call, plan);
    return plan && (!json_at(plan, "message") || error_set(err, "the rollback would be refused"));
}

bool command_rollback(Invocation *call, Error *err)
{
    Acting acting = {.patience.waits = true, .request.verb = ASK_TO_ROLL_BACK};
    bool only_plans = false;
    const Flag flags[] = {{"dry-run", 0, NULL, "only show the plan", .enabled = &only_plans},
                          OPERATOR_FLAG(call),
                          ONE_FLAGS(call, &acting)};
    Syntax syntax = {
        "keelson rollback NAME [REVISION] [FLAG...]",
        "Goes back to a revision: by default to the deployed one if a later one has failed, and\n"
        "else to the one before it. The release stays there until the chart or the values\n"
        "change, or `keelson resume`.\n\n"
        "Example: keelson rollback web -n shop",
        flags, LENGTH(flags), .max_operands = 2};
    int *revision = &acting.request.revision;
    if (!invocation_begin(call, &syntax, err) || !selection_read_revision(call, 1, revision, err))
        return false;
    AUTO(Json) resource = selection_find_one(call, &acting.selection, err);
    if (!resource || (!*revision && !on_call_find_earlier(call->kube, resource, revision, err)))
        return false;
    return only_plans ? show_rollback(call, &acting, resource, err)
                      : ask_of_one(call, &acting, resource, err);
}

static bool confirm(Error *err)
{
    char answer[8] = "";
    if (!isatty(STDIN_FILENO))
        return error_set(err, "there is no terminal to ask on; add --yes to approve this plan");
    fflush(stdout);
    fputs("Approve this upgrade? [y/N] ", stderr);
    /* The loop's own handler would let the read go on. */
    struct sigaction handler;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = SIG_DFL}, &handler);
    bool is_read = fgets(answer, sizeof answer, stdin) != NULL;
    sigaction(SIGINT, &handler, NULL);
    return (is_read && (!strcasecmp(answer, "y\n") || !strcasecmp(answer, "yes\n"))) ||
           error_set(err, "nothing is approved");
}

bool command_approve(Invocation *call, Error *err)
{
    Acting acting = {.patience.waits = true, .request.verb = ASK_TO_APPROVE};
    bool is_sure = false;
    const Flag flags[] = {{"yes", 'y', NULL, "do not ask", .enabled = &is_sure},
                          OPERATOR_FLAG(call),
                          ONE_FLAGS(call, &acting)};
    Syntax syntax = {
        "keelson approve NAME [FLAG...]",
        "Shows the plan of an upgrade that is held, asks, and approves that very plan.\n\n"
        "Example: keelson approve web -n shop",
        flags, LENGTH(flags), .max_operands = 1};
    AUTO(Json) resource = selection_begin_one(call, &syntax, &acting.selection, err);
    AUTO(Json) plan = resource ? release_plan_make(call, resource, false, err) : NULL;
    if (!plan)
        return false;
    if (!json_text_is(plan, "AwaitingApproval", "reason"))
        return error_set(err, "no upgrade of it awaits approval%s%s",
                         json_at(plan, "message") ? ": " : "", json_text(plan, "message"));
    release_plan_print(call, plan);
    acting.request.text = json_text(plan, "digest");
    return (is_sure || confirm(err)) && ask_of_one(call, &acting, resource, err);
}
