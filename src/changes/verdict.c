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

static bool may_stand_for_more(const ObjectFacts *facts, RetainFlags retain)
{
    return facts->is_custom && facts->has_finalizer &&
           (!facts->only_tidies || retain & RETAIN_FINALIZERS);
}

bool object_facts_show_irreplaceable(const ObjectFacts *facts, RetainFlags retain)
{
    return facts->volume || may_stand_for_more(facts, retain);
}

static char *would_collect(const char *title)
{
    return text_format("the garbage collector would delete %s with it", title);
}

/* Each of the next three says why, or answers NULL. */

static char *find_irreplaceable(const ObjectFacts *facts, const Surroundings *around,
                                RetainFlags retain)
{
    if (facts->volume)
        return text_copy(facts->volume);
    if (around->volume)
        return would_collect(around->volume);
    if (may_stand_for_more(facts, retain))
        return text_copy("it has a finalizer, so its controller may destroy something with it");
    return NULL;
}

static char *find_custom_data(const ObjectFacts *facts, const Surroundings *around)
{
    if (!facts->is_custom)
        return NULL;
    if (facts->adopted)
        return text_copy("it was adopted through spec.takeOwnership");
    if (facts->editor)
        return text_format("%s has set a field of it", facts->editor);
    if (around->claim || around->user_resource)
        return would_collect(around->claim ? around->claim : around->user_resource);
    return NULL;
}

static char *find_only_copy(const ObjectFacts *facts, bool counts_generated)
{
    if (facts->filler)
        return text_format("%s has filled a key of it", facts->filler);
    return counts_generated && facts->has_generated_value ? text_copy("it holds a generated value")
                                                          : NULL;
}

static Verdict deletion(bool saves)
{
    return (Verdict){.fate = saves ? FATE_SAVE_AND_DELETE : FATE_DELETE};
}

static Verdict deletion_saving_all(const ObjectFacts *facts, const Surroundings *around)
{
    return deletion(facts->is_custom || around->collects_custom);
}

static Verdict sparing(Verdict verdict)
{
    verdict.spares_volumes = true;
    return verdict;
}

static Verdict because(Fate fate, const char *reason)
{
    return (Verdict){.fate = fate, .reason = text_copy(reason)};
}

static const char *find_use(Occasion occasion, bool guards_custom, const ObjectFacts *facts,
                            const Surroundings *around)
{
    if (guards_custom && occasion == OCCASION_UNREQUESTED_PRUNE)
        return "the chart left it out only because an API came or went";
    if ((guards_custom || facts->is_referable) && around->looked_up)
        return "the chart looked it up, and then left it out";
    return facts->is_referable && around->referred_to ? "the revision still refers to it" : NULL;
}

static Verdict decide_prune(Occasion occasion, RetainFlags retain, const ObjectFacts *facts,
                            const Surroundings *around)
{
    bool guards_custom = facts->is_custom && retain & RETAIN_CUSTOM_RESOURCES;
    if (facts->is_own_namespace)
        return because(FATE_RETAIN, "it is the release's own namespace");
    if (facts->retained && !facts->is_disposable)
        return because(FATE_RETAIN, facts->retained);
    if (facts->is_disposable || !retain)
        return deletion_saving_all(facts, around);
    if (facts->is_workload && around->volume)
        return sparing(deletion_saving_all(facts, around));

    AUTO(char) reason = guards_custom ? find_custom_data(facts, around) : NULL;
    if (!reason)
        reason = find_irreplaceable(facts, around, retain);
    if (!reason)
        reason = find_only_copy(facts, around->outlived_by_data);
    if (!reason)
        reason = text_copy(find_use(occasion, guards_custom, facts, around));
    return reason ? because(FATE_RETAIN, reason) : deletion_saving_all(facts, around);
}

/* For a deletion that somebody has asked for. */
static Verdict deletion_saving_data(const ObjectFacts *facts, const Surroundings *around,
                                    RetainFlags retain)
{
    AUTO(char) data = find_custom_data(facts, around);
    bool saves_itself = facts->is_custom && (facts->is_disposable || facts->retained ||
                                             object_facts_show_irreplaceable(facts, retain));
    return deletion(data || saves_itself || around->user_resource ||
                    (around->loses_crd && around->collects_custom));
}

/* The controller of a release's own CRD goes too, and nothing could finalize its objects later. */
static Verdict decide_uninstall(RetainFlags retain, const ObjectFacts *facts,
                                const Surroundings *around)
{
    bool goes_with_controller = around->owns_crd && !facts->volume && !around->volume;
    Verdict asked = deletion_saving_data(facts, around, retain);
    if (facts->is_disposable)
        return asked;
    if (facts->retained)
        return because(FATE_RETAIN, facts->retained);
    if (facts->deletes_its_claims || goes_with_controller)
        return asked;
    if (facts->is_workload && around->volume)
        return sparing(asked);
    AUTO(char) reason = find_irreplaceable(facts, around, retain);
    if (!reason)
        reason = find_only_copy(facts, true);
    return reason ? because(FATE_RETAIN, reason) : asked;
}

static Verdict decide_hook(Occasion occasion, RetainFlags retain, const ObjectFacts *facts,
                           const Surroundings *around)
{
    bool ends = occasion == OCCASION_HOOK_END;
    if (facts->is_namespace)
        return (Verdict){.fate = FATE_LEAVE};
    if (facts->is_disposable || (ends && facts->is_new))
        return deletion_saving_data(facts, around, retain);
    AUTO(char) reason = find_irreplaceable(facts, around, retain);
    if (!reason && occasion == OCCASION_HOOK_BY_DEFAULT)
        reason = find_custom_data(facts, around);
    if (!reason)
        return deletion_saving_data(facts, around, retain);
    return ends ? (Verdict){.fate = FATE_LEAVE} : because(FATE_UPDATE_IN_PLACE, reason);
}

static Verdict decide_recreate(RetainFlags retain, const ObjectFacts *facts,
                               const Surroundings *around)
{
    if (facts->is_namespace)
        return because(FATE_REFUSE, "everything in it would be deleted");
    AUTO(char) reason = find_custom_data(facts, around);
    if (!reason)
        reason = find_irreplaceable(facts, around, retain);
    if (!reason)
        reason = find_only_copy(facts, false);
    if (reason && !facts->is_disposable)
        return because(FATE_REFUSE, reason);
    return deletion_saving_all(facts, around);
}

Verdict verdict_decide(Occasion occasion, RetainFlags retain, const ObjectFacts *facts,
                       const Surroundings *surroundings)
{
    bool is_hook = occasion == OCCASION_HOOK || occasion == OCCASION_HOOK_BY_DEFAULT ||
                   occasion == OCCASION_HOOK_END;
    if (facts->absent || (!is_hook && (facts->foreign || facts->kept)))
        return (Verdict){.fate = FATE_LEAVE};
    if (facts->terminating)
        return deletion(false);
    if (is_hook)
        return decide_hook(occasion, retain, facts, surroundings);
    if (occasion == OCCASION_RECREATE)
        return decide_recreate(retain, facts, surroundings);
    if (occasion == OCCASION_PURGE)
        return deletion_saving_data(facts, surroundings, retain);
    if (occasion == OCCASION_UNINSTALL)
        return decide_uninstall(retain, facts, surroundings);
    return decide_prune(occasion, retain, facts, surroundings);
}
