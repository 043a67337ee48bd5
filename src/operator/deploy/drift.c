#include "actions.h"
#include "health.h"
#include "keelson/execute/execute.h"
#include "pass/report.h"
#include "planning.h"
#include "state/release_watches.h"

typedef struct {
    Reconcile *r;
    DriftWatch *watch;
    Milliseconds began;
    TextList repaired;
    TextList left; /* as they are */
} DriftCheck;

static void drift_check_clear(DriftCheck *check)
{
    text_list_clear(&check->repaired);
    text_list_clear(&check->left);
}
DEFINE_SCOPED(DriftCheck, drift_check_clear)

static DriftWatch *watch_of(const Reconcile *r)
{
    return &release_watches_of(r->worker.job)->drift;
}

void action_watch_begin(Reconcile *r, const Revision *revision)
{
    DriftWatch *watch = watch_of(r);
    bool is_wanted = r->spec->drift != DRIFT_IGNORE;
    drift_watch_begin(watch, is_wanted ? revision->entry.revision : 0);
    fights_clear(&watch->fights);
    watch->is_clean = true;
    r->target.applied = is_wanted ? &watch->objects : NULL;
}

void action_watch_arm(Reconcile *r, const Revision *revision)
{
    if (r->spec->drift != DRIFT_IGNORE)
        drift_watch_arm(watch_of(r), revision->entry.revision);
}

static bool decide_repair(const Drift *drift, void *argument)
{
    DriftCheck *check = argument;
    bool repairs = check->r->spec->drift == DRIFT_CORRECT;
    if (repairs) {
        Fight *fight = fights_note_drift(&check->watch->fights, drift->title, clock_now());
        if (*drift->managers)
            text_replace(&fight->rival, drift->managers);
        repairs = !fight->held_until;
    }
    VECTOR_PUSH(repairs ? &check->repaired : &check->left,
                text_format("%s (%s)%s%s", drift->title, drift->fields,
                            *drift->managers ? " by " : "", drift->managers));
    return repairs;
}

/* A dry run that was to rule out hidden drift has failed. */
static bool is_in_doubt(const Plan *plan)
{
    VECTOR_EACH (object, &plan->desired.objects)
        if (observed_find(&plan->observed, object->key)->apply.effect == EFFECT_UNKNOWN)
            return true;
    return false;
}

/* Somebody who asks for a pass gets a look at every object, and every repair at once. What the
 * watch has seen is kept all the same, since only it knows how a Job went. */
static bool run_check(DriftCheck *check, Revision *revision, Error *err)
{
    Reconcile *r = check->r;
    DriftWatch *watch = check->watch;
    bool is_watched = watch->revision == revision->entry.revision;
    bool is_known = is_watched && !r->worker.job->unsettled;
    if (is_known && watch->is_clean && subscription_is_quiet(&watch->objects))
        return true;
    if (!is_watched)
        action_watch_begin(r, revision);
    else if (!is_known)
        fights_clear(&watch->fights);
    r->target.applied = &watch->objects;
    bool only_changed = is_known && watch->is_clean;
    watch->is_clean = false;
    watch->is_armed = true;
    watch->missed = false;
    Plan *plan = &revision->rollout.plan;
    if (!planning_repair(r, revision, only_changed, NULL, err) ||
        !execute_repairs(plan, decide_repair, check, err))
        return false;
    watch->is_clean = !check->left.count && !is_in_doubt(plan);
    revision_forget_manifest(revision);
    if (is_known)
        drift_watch_count_check(watch, check->repaired.count);
    return true;
}

static char *describe_fight(const Fight *fight)
{
    return text_format("%s keeps being changed back by %s, so it is repaired less and less often. "
                       "Make the two agree, or put the field in spec.driftIgnore",
                       fight->object,
                       fight->rival ? fight->rival : "something that removes what the chart sets");
}

/* Events wait, and meanwhile the fights stay as they are: only this pass changes them. */
static void report_fights(Reconcile *r, Fights *fights, Milliseconds began, TextList *lines)
{
    VECTOR_EACH (fight, fights) {
        if (!fight_is_on(fight))
            continue;
        AUTO(char) line = describe_fight(fight);
        text_list_add(lines, line);
        queue_add(r->worker.job->queue, r->worker.job->key,
                  fight_next_look(fight, began) - clock_now());
        if (!fight->is_announced)
            report_event(&r->reporter, EVENT_WARNING, "DriftContested", "%s", line);
        fight->is_announced = true;
    }
}

static char *join_sorted(TextList *lines)
{
    text_list_sort(lines);
    return text_list_join(lines, "; ");
}

static void report(DriftCheck *check)
{
    Reconcile *r = check->r;
    AUTO(char) repaired = join_sorted(&check->repaired);
    if (*repaired)
        health_doubt(r);
    if (*repaired)
        report_event(&r->reporter, EVENT_WARNING, "DriftCorrected", "%s", repaired);

    SCOPED(TextList) fights = {0};
    report_fights(r, &check->watch->fights, check->began, &fights);
    bool only_reports = r->spec->drift == DRIFT_REPORT;
    AUTO(char) standing = join_sorted(only_reports ? &check->left : &fights);
    if (report_drift(&r->reporter, standing) && only_reports && *standing)
        report_event(&r->reporter, EVENT_WARNING, "DriftDetected", "%s", standing);
}

bool action_check_drift(Reconcile *r, Revision *revision, Error *err)
{
    SCOPED(DriftCheck) check = {.r = r, .watch = watch_of(r), .began = clock_now()};
    fights_forget_ended(&check.watch->fights, check.began);
    if (r->spec->drift == DRIFT_IGNORE) {
        action_watch_begin(r, revision);
    } else if (!run_check(&check, revision, err)) {
        error_wrap(err, "checking for drift");
        return worker_fail(
            &r->worker,
            err->kind == ERROR_CONFLICT ? REASON_RESOURCE_CONFLICT : REASON_UPGRADE_FAILED, err);
    }
    report(&check);
    return true;
}
