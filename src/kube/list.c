#include "keelson/kube/list.h"

#include "connection.h"

enum {
    PAGE_SIZE = 500,
    /* A page takes about five times its size once parsed. No one object is larger than this. */
    PAGE_LIMIT = 4 << 20,
};

static Json *fetch_page(KubeList *list, const char *token)
{
    if (!list->page_size)
        list->page_size = PAGE_SIZE;
    for (;; list->page_size = (list->page_size + 3) / 4) {
        AUTO(char) path = text_copy(list->path);
        AUTO(char) limit = text_format("%zu", list->page_size);
        kube_path_add(&path, "limit", limit);
        if (*token)
            kube_path_add(&path, "continue", token);
        /* The cache takes no notice of the limit, so it is not asked again for a smaller page. */
        else if (list->flags & KUBE_CACHED && list->page_size == PAGE_SIZE)
            kube_path_add(&path, "resourceVersion", "0");
        KubeRequest request = {"GET", path, .limit = list->page_size > 1 ? PAGE_LIMIT : 0,
                               .accept = list->flags & KUBE_METADATA ? ACCEPT_METADATA_LIST : NULL};
        error_clear(&list->failure);
        Json *page = request_json(list->kube, &request, &list->failure);
        if (page || list->failure.kind != ERROR_LIMIT || list->page_size == 1)
            return page;
    }
}

Json *kube_list_next(KubeList *list)
{
    list->item = json_next(list->item);
    while (!list->item && !list->failure.message) {
        AUTO(char) token = text_copy(json_text(list->page, "metadata", "continue"));
        if (list->page && !*token)
            break;
        json_free(TAKE(list->page));
        list->page = fetch_page(list, token);
        list->item = json_first(json_at(list->page, "items"));
    }
    return list->item;
}

bool kube_list_finish(KubeList *list, Error *err)
{
    return !list->failure.message || error_move(err, &list->failure);
}

void kube_list_clear(KubeList *list)
{
    json_free(TAKE(list->page));
    error_clear(&list->failure);
}

Json *kube_list_all(Kube *kube, const char *path, KubeFlags flags, Error *err)
{
    SCOPED(KubeList) list = {.kube = kube, .path = path, .flags = flags};
    AUTO(Json) items = json_array();
    for (Json *item; (item = kube_list_next(&list));)
        json_append(items, json_copy(item));
    return kube_list_finish(&list, err) ? TAKE(items) : NULL;
}
