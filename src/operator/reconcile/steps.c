#include "steps.h"

#include "decide/route.h"
#include "keelson/base/semver.h"
#include "pass/report.h"
#include "revision/apis.h"
#include "revision/chart_source.h"
#include "revision/chart_version.h"

enum {
    NAMED_STEPS = 8
};

static Inputs inputs_at(const Inputs *inputs, const char *version)
{
    return (Inputs){.given = inputs->given, .version = version};
}

static bool read_deployed_version(Ledger *ledger, char **version, Error *err)
{
    SCOPED(ChartId) chart = {0};
    bool is_read = !record_heads_deployed(&ledger->records) ||
                   chart_version_read_deployed(ledger, &chart, err);
    *version = TAKE(chart.version);
    return is_read;
}

static bool find_steps(const Home *home, Reporter *reporter, Worker *worker, const Json *given,
                       const char *deployed, const char *wanted, TextList *steps, Error *err)
{
    SCOPED(TextList) available = {0};
    if (route_may_skip_minors(deployed, wanted) &&
        !chart_source_list_versions(home, reporter, worker, given, &available, err))
        return false;
    route_find(deployed, wanted, &available, steps);
    if (steps->count <= ROUTE_LIMIT)
        return true;
    error_set(err,
              "the route from %s to %s has %zu steps, and the limit is %d. Choose a nearer version",
              deployed, wanted, steps->count, ROUTE_LIMIT);
    return reason_give(REASON_CHART_INVALID, err);
}

/* During an outage of the repository, a release has its stored chart and no wanted version. */
static bool is_source_down(const Reporter *reporter)
{
    const Condition *condition = status_condition(&reporter->status, CONDITION_SOURCE_READY);
    return condition && !text_equal(condition->status, "True");
}

bool steps_choose(Reconcile *r, Inputs *inputs, Error *err)
{
    Route *route = &r->reporter.status.route;
    SCOPED(TextList) steps = {0};
    if (!r->spec->steps || !inputs->remote) {
        route_follow(route, r->reporter.status.chart.version, &steps);
        return true;
    }
    if (is_source_down(&r->reporter))
        return true;
    AUTO(char) deployed = NULL;
    if (!read_deployed_version(&r->ledger, &deployed, err))
        return false;
    if (!find_steps(&r->home, &r->reporter, &r->worker, inputs->given, deployed,
                    remote_chart_version(inputs->remote), &steps, err))
        return false;
    route_follow(route, deployed, &steps);
    inputs->wanted = inputs->digest.whole;
    if (route->next.count < 2)
        return true;

    Inputs step = inputs_at(inputs, route->next.items[0]);
    step.wanted = inputs->digest.whole;
    inputs_clear(inputs);
    *inputs = step;
    return inputs_load(&r->home, &r->reporter, &r->worker, inputs, err);
}

/* `coming` has the APIs that the earlier steps bring, and gets this one's. */
static bool render_step(Reconcile *r, const Inputs *like, const char *version, TextList *coming,
                        Error *err)
{
    SCOPED(Inputs) inputs = inputs_at(like, version);
    SCOPED(Revision) revision = {0};
    inputs.coming_apis = coming;
    if (!inputs_load(&r->home, &r->reporter, &r->worker, &inputs, err) ||
        !revision_render(r, &inputs, &revision, err))
        return error_wrap(err, "step %s of the route", version);
    apis_list_coming(r->spec, &revision.bundle, coming);
    return true;
}

bool steps_check_route(Reconcile *r, const Inputs *inputs, Error *err)
{
    Route *route = &r->reporter.status.route;
    AUTO(char) terms = text_format("%s %d", inputs->wanted.text, r->spec->unused_values);
    AUTO(char) keyed = inputs->secret_sources ? signing_keys_sign(r->ledger.keys, terms) : NULL;
    Digest digest = digest_of_text(keyed ? keyed : terms);
    if (route->next.count < 2 || is_source_down(&r->reporter) ||
        text_equal(route->checked, digest.text))
        return true;
    SCOPED(TextList) coming = {0};
    VECTOR_EACH (version, &route->next)
        if (!render_step(r, inputs, *version, &coming, err))
            return false;
    text_replace(&route->checked, digest.text);
    return true;
}

bool steps_check_version(Reporter *reporter, const Revision *revision, Error *err)
{
    const TextList *next = &reporter->status.route.next;
    const char *version = revision->entry.chart.version;
    bool is_given = !status_condition(&reporter->status, CONDITION_SOURCE_READY);
    if (!reporter->spec->steps || is_given || is_source_down(reporter))
        return true;
    if (next->count && !semver_share_minor(next->items[0], version))
        error_set(err, "the repository lists the chart as %s, and its Chart.yaml says %s",
                  next->items[0], version);
    else if (!next->count && route_may_skip_minors(reporter->status.chart.version, version) &&
             revision->entry.revision == reporter->status.revision + 1)
        error_set(
            err,
            "the chart is %s, which its tag does not say, so step: Minor cannot find a route. "
            "Name the version in spec.chart.repository.version",
            version);
    else
        return true;
    return reason_give(REASON_CHART_INVALID, err);
}

void steps_note_done(Reporter *reporter)
{
    Status *status = &reporter->status;
    if (!status->crds.migration.crd && route_finish_step(&status->route, status->chart.version) &&
        status->route.next.count)
        report_come_back(reporter, 0);
}

static bool drops_stored_version(const CrdPlan *plan)
{
    VECTOR_EACH (step, &plan->steps)
        if (step->change && findings_name_crd(&plan->findings, step->name) &&
            !crd_serves(step->composed, crd_storage_version(step->live)))
            return true;
    return false;
}

bool steps_suggest(Reconcile *r, const Revision *revision, const CrdPlan *plan, Error *err)
{
    Reason reason = reason_of(err);
    /* A release that waits for its providers has no plan yet, and stepping would not help it. */
    bool helps = reason == REASON_OUTSIDE_VERSION_WINDOW
                     ? plan->steps.count && !r->reporter.status.crds.wanted_version
                     : reason == REASON_CRD_CHANGE_UNSAFE && drops_stored_version(plan);
    if (!helps || r->spec->steps || !json_at(r->home.resource, "spec", "chart", "repository"))
        return false;
    AUTO(char) deployed = NULL;
    SCOPED(TextList) steps = {0};
    SCOPED(Error) ignored = {0};
    if (read_deployed_version(&r->ledger, &deployed, &ignored))
        find_steps(&r->home, &r->reporter, &r->worker, NULL, deployed,
                   revision->entry.chart.version, &steps, &ignored);
    if (steps.count < 2)
        return false;

    bool is_cut = steps.count - 1 > NAMED_STEPS;
    TextList between = {.items = steps.items, .count = is_cut ? NAMED_STEPS : steps.count - 1};
    AUTO(char) versions = text_list_join(&between, ", ");
    return error_append(
        err, ". This upgrade skips minor versions; spec.step: Minor would pass through %s%s%s",
        versions, is_cut ? " and more" : "",
        reason == REASON_OUTSIDE_VERSION_WINDOW ? ", and take turns with a release that steps too"
                                                : "");
}
