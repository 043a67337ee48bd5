#include "keelson/release/drift.h"

#include "deploy/actions.h"
#include "pass/report.h"
#include "state/drift_watch.h"

typedef struct {
    Reconcile *r;
    DriftWatch *watch;
    Milliseconds began;
    TextList repaired;
    TextList left; /* as they are */
} Findings;

static void findings_clear(Findings *findings)
{
    text_list_clear(&findings->repaired);
    text_list_clear(&findings->left);
}
DEFINE_SCOPED(Findings, findings_clear)

static DriftWatch *watch_of(const Reconcile *r)
{
    return drift_watch_of(r->worker.job, &r->cluster->watches);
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
    Findings *findings = argument;
    bool repairs = findings->r->spec->drift == DRIFT_CORRECT;
    if (repairs) {
        Fight *fight = fights_note_drift(&findings->watch->fights, drift->title, clock_now());
        if (*drift->managers)
            text_replace(&fight->rival, drift->managers);
        repairs = !fight->held_until;
    }
    VECTOR_PUSH(repairs ? &findings->repaired : &findings->left,
                text_format("%s (%s)%s%s", drift->title, drift->fields,
                            *drift->managers ? " by " : "", drift->managers));
    return repairs;
}

/* Somebody who asks for a pass gets a look at every object, and every repair at once. */
static bool check(Findings *findings, Revision *revision, Error *err)
{
    Reconcile *r = findings->r;
    DriftWatch *watch = findings->watch;
    bool is_known = watch->revision == revision->entry.revision && !r->worker.job->unsettled;
    if (is_known && watch->is_clean && subscription_is_quiet(&watch->objects))
        return true;
    if (!is_known)
        action_watch_begin(r, revision);
    r->target.applied = &watch->objects;
    DriftCheck how = {.only_changed = is_known && watch->is_clean,
                      .decide_repair = decide_repair,
                      .argument = findings};
    watch->is_clean = false;
    watch->is_armed = true;
    watch->missed = false;
    if (!revision_parse(&r->target, revision, err) ||
        !drift_check(&r->target, &revision->manifest, &how, err))
        return false;
    watch->is_clean = !findings->left.count && !how.is_in_doubt;
    if (is_known)
        drift_watch_count_check(watch, findings->repaired.count);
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

static void report(Findings *findings)
{
    Reconcile *r = findings->r;
    AUTO(char) repaired = join_sorted(&findings->repaired);
    if (*repaired)
        report_event(&r->reporter, EVENT_WARNING, "DriftCorrected", "%s", repaired);

    SCOPED(TextList) fights = {0};
    report_fights(r, &findings->watch->fights, findings->began, &fights);
    bool only_reports = r->spec->drift == DRIFT_REPORT;
    AUTO(char) standing = join_sorted(only_reports ? &findings->left : &fights);
    if (report_drift(&r->reporter, standing) && only_reports && *standing)
        report_event(&r->reporter, EVENT_WARNING, "DriftDetected", "%s", standing);
}

bool action_check_drift(Reconcile *r, Revision *revision, Error *err)
{
    SCOPED(Findings) findings = {.r = r, .watch = watch_of(r), .began = clock_now()};
    fights_forget_ended(&findings.watch->fights, findings.began);
    if (r->spec->drift == DRIFT_IGNORE) {
        action_watch_begin(r, revision);
    } else if (!check(&findings, revision, err)) {
        error_wrap(err, "checking for drift");
        return worker_fail(
            &r->worker,
            err->kind == ERROR_CONFLICT ? REASON_RESOURCE_CONFLICT : REASON_UPGRADE_FAILED, err);
    }
    report(&findings);
    return true;
}
