/* Which releases a change bears on. */
#include "keelson/base/semver.h"
#include "review.h"

static bool reads_the_same(const Proposal *base, const Proposal *head)
{
    if (head->archive || base->reads.count != head->reads.count ||
        !text_equal(base->failure.message, head->failure.message) ||
        !text_equal(base->chart_files.text, head->chart_files.text) ||
        !json_equal(base->written->body, head->written->body))
        return false;
    for (size_t i = 0; i < base->reads.count; i++)
        if (!json_equal(base->reads.items[i]->body, head->reads.items[i]->body))
            return false;
    return true;
}

static bool is_exact(const char *version, Semver *parsed)
{
    const char *dot = strchr(version, '.');
    return dot && strchr(dot + 1, '.') && semver_parse(parsed, version, NULL);
}

/* Whether the head is sure to get a revision of its own. */
static bool renders_anew(const Proposal *base, const Proposal *head)
{
    const Json *before = json_at(base->resource, "spec", "values");
    const Json *after = json_at(head->resource, "spec", "values");
    Semver from, to;
    return (json_first(after) && !json_equal(before, after)) ||
           (!head->archive && is_exact(json_text(proposal_repository(base), "version"), &from) &&
            is_exact(json_text(proposal_repository(head), "version"), &to) &&
            semver_compare(&from, &to) != 0);
}

void pairs_make(Review *review)
{
    VECTOR_EACH (base, &review->base)
        if (!proposals_find(&review->head, (*base)->key))
            VECTOR_PUSH(&review->pairs, (Pair){.base = *base, .is_changed = true});
    VECTOR_EACH (head, &review->head) {
        Proposal *base = proposals_find(&review->base, (*head)->key);
        VECTOR_PUSH(&review->pairs, (Pair){.base = base,
                                           .head = *head,
                                           .is_changed = !base || !reads_the_same(base, *head)});
        if (base)
            base->is_replaced = renders_anew(base, *head);
        if (base && base->unfetchable && (*head)->unfetchable)
            base->archive = (*head)->archive;
    }
}

static bool takes_crds_from(const Pair *user, const Pair *provider)
{
    const Proposal *sides[] = {user->base, user->head};
    const char *key = (provider->head ? provider->head : provider->base)->key;
    for (size_t i = 0; i < LENGTH(sides); i++) {
        const Json *resource = sides[i] ? sides[i]->resource : NULL;
        AUTO(Spec) spec = json_at(resource, "spec", "crds", "from") ? spec_read(resource) : NULL;
        if (spec && references_find(&spec->crds.from, key))
            return true;
    }
    return false;
}

/* Version windows hold between a provider of CRDs and its users. */
void pairs_choose_installed(Review *review, bool all)
{
    VECTOR_EACH (pair, &review->pairs) {
        bool was_installed = pair->is_installed;
        pair->is_installed = all || pair->is_changed;
        VECTOR_EACH (other, &review->pairs)
            pair->is_installed |= !pair->is_installed && other->is_changed &&
                                  (takes_crds_from(pair, other) || takes_crds_from(other, pair));
        if (pair->is_installed && !was_installed)
            stand_ins_give(review, pair);
    }
}

bool pair_moves(const Pair *pair)
{
    if (!pair->base || !pair->head || !pair->base->resource || !pair->head->resource)
        return false;
    AUTO(Spec) before = spec_read(pair->base->resource);
    AUTO(Spec) after = spec_read(pair->head->resource);
    return !spec_shares_release(before, after) ||
           !text_equal(before->kubeconfig, after->kubeconfig) ||
           !text_equal(before->target_namespace, after->target_namespace);
}

const Pair *pairs_find(const Review *review, const Proposal *proposal)
{
    const Pair *pair = review->pairs.items;
    while (pair->base != proposal && pair->head != proposal)
        pair++;
    return pair;
}

bool base_is_in_place(const Proposal *base)
{
    return base && base->admitted && json_at(base->admitted, "status", "history");
}
