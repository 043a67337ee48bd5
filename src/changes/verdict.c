#include "keelson/changes/verdict.h"

void verdict_clear(Verdict *verdict)
{
    free(verdict->reason);
    *verdict = (Verdict){0};
}

bool verdict_deletes(const Verdict *verdict)
{
    return verdict->fate == FATE_DELETE || verdict->fate == FATE_SAVE_AND_DELETE;
}

bool object_facts_show_data(const ObjectFacts *facts)
{
    return facts->is_custom && (facts->adopted || facts->editor || facts->retained);
}

static char *would_collect(const char *title)
{
    return text_format("the garbage collector would delete %s with it", title);
}

static char *custom_data(const ObjectFacts *facts, const Surroundings *around)
{
    if (facts->adopted)
        return text_copy("it was adopted through spec.takeOwnership");
    if (facts->editor)
        return text_format("%s has set a field of it", facts->editor);
    if (around->claim || around->user_resource)
        return would_collect(around->claim ? around->claim : around->user_resource);
    return NULL;
}

/* Why the object holds data under these flags, or NULL. */
static char *data_in(const ObjectFacts *facts, const Surroundings *around, RetainFlags retain)
{
    char *reason =
        facts->is_custom && retain & RETAIN_CUSTOM_RESOURCES ? custom_data(facts, around) : NULL;
    if (reason)
        return reason;
    if (retain & RETAIN_VOLUMES && facts->is_bound_claim)
        return text_copy("it is bound to a volume");
    if (retain & RETAIN_VOLUMES && around->claim)
        return would_collect(around->claim);
    if (retain & RETAIN_FINALIZERS && facts->is_custom && facts->has_finalizer)
        return text_copy("it has a finalizer");
    return NULL;
}

static Verdict deletion(bool saves)
{
    return (Verdict){.fate = saves ? FATE_SAVE_AND_DELETE : FATE_DELETE};
}

static Verdict because(Fate fate, const char *reason)
{
    return (Verdict){.fate = fate, .reason = text_copy(reason)};
}

static Verdict decide_prune(Occasion occasion, RetainFlags retain, const ObjectFacts *facts,
                            const Surroundings *around)
{
    bool guards_custom = facts->is_custom && retain & RETAIN_CUSTOM_RESOURCES;
    AUTO(char) data = data_in(facts, around, retain);
    if (facts->retained)
        return because(FATE_RETAIN, facts->retained);
    if (facts->is_own_namespace)
        return because(FATE_RETAIN, "it is the release's own namespace");
    if (data)
        return because(FATE_RETAIN, data);
    if (guards_custom && occasion == OCCASION_UNREQUESTED_PRUNE)
        return because(FATE_RETAIN, "the chart left it out only because an API came or went");
    if (guards_custom && around->looked_up)
        return because(FATE_RETAIN, "the chart looked it up, and then left it out");
    return deletion(facts->is_custom || around->collects_custom);
}

static Verdict decide_uninstall(RetainFlags retain, const ObjectFacts *facts,
                                const Surroundings *around)
{
    AUTO(char) data = data_in(facts, around, retain | RETAIN_CUSTOM_RESOURCES);
    if (facts->retained)
        return (Verdict){.fate = FATE_LEAVE};
    bool saves_all = around->loses_crd && around->collects_custom;
    return deletion((data && facts->is_custom) || around->user_resource || saves_all);
}

static Verdict decide_hook(Occasion occasion, RetainFlags retain, const ObjectFacts *facts,
                           const Surroundings *around)
{
    AUTO(char) data = data_in(facts, around, retain | RETAIN_CUSTOM_RESOURCES);
    if (facts->is_namespace)
        return (Verdict){.fate = FATE_LEAVE};
    if (data && occasion == OCCASION_HOOK_BY_DEFAULT)
        return because(FATE_UPDATE_IN_PLACE, data);
    return deletion((data && facts->is_custom) || around->user_resource);
}

static Verdict decide_recreate(RetainFlags retain, const ObjectFacts *facts,
                               const Surroundings *around)
{
    AUTO(char) data = data_in(facts, around, retain | RETAIN_CUSTOM_RESOURCES);
    if (facts->is_namespace)
        return because(FATE_REFUSE, "everything in it would be deleted");
    if (facts->is_bound_claim)
        return because(FATE_REFUSE, "it is bound to a volume");
    if (data)
        return because(FATE_REFUSE, data);
    return deletion(facts->is_custom || around->collects_custom);
}

Verdict verdict_decide(Occasion occasion, RetainFlags retain, const ObjectFacts *facts,
                       const Surroundings *surroundings)
{
    bool is_hook = occasion == OCCASION_HOOK || occasion == OCCASION_HOOK_BY_DEFAULT;
    if (facts->absent || (!is_hook && (facts->foreign || facts->kept)))
        return (Verdict){.fate = FATE_LEAVE};
    if (facts->terminating)
        return deletion(false);
    if (is_hook)
        return decide_hook(occasion, retain, facts, surroundings);
    if (occasion == OCCASION_RECREATE)
        return decide_recreate(retain, facts, surroundings);
    if (occasion == OCCASION_UNINSTALL)
        return decide_uninstall(retain, facts, surroundings);
    return decide_prune(occasion, retain, facts, surroundings);
}
