#include "address.h"

#include <string.h>

void kube_address_clear(KubeAddress *address)
{
    free(address->path);
    free(address->resource);
    text_list_clear(&address->segments);
}

static const char *segment(const KubeAddress *address, size_t index)
{
    return index < address->segments.count ? address->segments.items[index] : "";
}

KubeAddress kube_address_read(const char *url)
{
    KubeAddress address = {.path = text_format("%.*s", (int)strcspn(url, "?"), url)};
    text_list_split(&address.segments, address.path, '/');
    bool has_group = text_equal(segment(&address, 0), "apis");
    size_t at = has_group ? 3 : 2;
    bool is_namespaced =
        text_equal(segment(&address, at), "namespaces") && *segment(&address, at + 2);
    address.group = has_group ? segment(&address, 1) : "";
    address.version = segment(&address, at - 1);
    address.namespace = is_namespaced ? segment(&address, at + 1) : "";
    at += is_namespaced ? 2 : 0;
    address.plural = segment(&address, at);
    address.name = segment(&address, at + 1);
    address.resource = text_format("%s%s%s", address.plural, has_group ? "." : "", address.group);
    return address;
}

bool kube_address_is_of_secrets(const KubeAddress *address)
{
    return !*address->group && text_equal(address->plural, "secrets");
}
