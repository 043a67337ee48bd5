/* A plan against a base. Only those releases are rendered that the change bears on. */
#include "review.h"

static void review_clear(Review *review)
{
    proposals_clear(&review->base);
    proposals_clear(&review->head);
    side_clear(&review->base_side);
    side_clear(&review->head_side);
    free(review->pairs.items);
    text_set_clear(&review->known_hosts);
}
DEFINE_SCOPED(Review, review_clear)

static void warn_of_unchecked(const Review *review, Proposal *proposal)
{
    SCOPED(TextList) keys = {0};
    VECTOR_EACH (pair, &review->pairs)
        if (!pair->is_changed && pair->is_installed && !base_is_in_place(pair->base))
            text_list_add(&keys, pair->base->key);
    AUTO(char) joined = text_list_join(&keys, ", ");
    if (keys.count && verdicts_need_all_objects(proposal->result))
        VECTOR_PUSH(&proposal->notes,
                    text_format("The CRDs are not checked against the objects of these releases, "
                                "which were not fetched or do not render: %s",
                                joined));
}

static bool needs_others(const Review *review, const Chosen *planned)
{
    bool needs = false, has_others = false;
    VECTOR_EACH (proposal, planned)
        needs |= verdicts_need_all_objects((*proposal)->result);
    VECTOR_EACH (pair, &review->pairs)
        has_others |= !pair->is_installed;
    return needs && has_others;
}

static bool plan_changed(Review *review, Chosen *planned, Error *err)
{
    SCOPED(Chosen) changed = {0};
    bool has_changes = false;
    VECTOR_EACH (pair, &review->pairs) {
        has_changes |= pair->is_changed;
        if (pair->is_changed && pair->head)
            VECTOR_PUSH(&changed, pair->head);
    }
    if (!has_changes)
        return true;
    if (!validity_check(&changed, err))
        return false;
    stand_ins_learn_hosts(review);
    pairs_choose_installed(review, false);
    if (!rehearse(review, planned, err))
        return false;
    if (!needs_others(review, planned))
        return true;
    pairs_choose_installed(review, true);
    return rehearse(review, planned, err);
}

Json *plan_against_base(const PlanRequest *request, Error *err)
{
    const Checkout *base = request->files->base;
    SCOPED(Review) review = {.request = request,
                             .base_side = side_make(base, request->assumed),
                             .head_side = side_make(request->files, request->assumed)};
    proposals_list(&review.base, &review.base_side, NULL, request->namespace);
    proposals_list(&review.head, &review.head_side, NULL, request->namespace);
    if (!proposals_give_charts(&review.head, &request->charts, err))
        return NULL;
    pairs_make(&review);
    SCOPED(Chosen) planned = {0};
    if (!plan_changed(&review, &planned, err))
        return NULL;

    Json *results = plan_list_problems(request->files);
    VECTOR_EACH (each, &planned) {
        Proposal *proposal = *each;
        const Pair *pair = pairs_find(&review, proposal);
        warn_of_unchecked(&review, proposal);
        JSON_EACH (problem, pair->base ? NULL : base->problems)
            VECTOR_PUSH(
                &proposal->notes,
                text_format("The release may not be new: in the base, %s cannot be read (%s)",
                            json_text(problem, "file"), json_text(problem, "message")));
        json_append(results, plan_take_result(request, proposal, pair->base));
    }
    return results;
}
