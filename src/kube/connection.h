/* The inside of a Kube, shared by the files of this folder. */
#pragma once

#include "keelson/kube/client.h"
#include "keelson/kube/discovery.h"
#include "keelson/kube/write.h"
#include "keelson/loop/http.h"
#include "keelson/loop/task.h"
#include "throttle.h"

typedef struct {
    char *server; /* without a slash at the end */
    char *namespace;
    bool in_cluster;
    HttpTransport transport;
    char *token;
    char *token_file;     /* read again and again, since it is rotated */
    Json *plugin;         /* a kubeconfig's `exec` */
    Json *plugin_cluster; /* what the plugin is told about the cluster, if it asks */
    TextList acts_as;     /* the headers for a kubeconfig's `as`, `as-groups` and the like */
    char *host;           /* for the Host header, where `server` has tls-server-name in its place */
} KubeConfig;

/* What /api or /apis last answered. A row without a kind is a group version that does not answer.
 */
typedef struct {
    char *etag;
    VECTOR(KubeResource) resources;
} DiscoveryRoot;

/* A group version that has an APIService, and that discovery lacks. */
typedef struct {
    char *api_version;
    Milliseconds since;
} PendingApi;

typedef VECTOR(PendingApi) PendingApis;

/* What one refresh was told. A root that has not changed stays zeroed. */
typedef struct {
    uint64_t number; /* refreshes are numbered as they begin */
    char *sent_etags[2];
    DiscoveryRoot roots[2];
    Json *services; /* NULL if they were not listed */
} DiscoveryAnswer;

typedef struct Overlay Overlay;
typedef struct Files Files;

typedef struct Connection {
    KubeConfig config;
    Milliseconds credentials_expire;
    bool renewing;
    WaitQueue renewed;
    DiscoveryRoot roots[2];
    PendingApis pending_apis;
    uint64_t refreshes_begun;
    uint64_t refresh_accepted; /* the number of the answer in `roots` */
    Milliseconds refreshed;
    char *server_version;    /* NULL unless it is as fresh as the roots */
    struct Connection *home; /* whose `counters` and `send_by` count; itself but for a login */
    KubeCounters counters;
    Throttle throttle;
    WaitQueue unthrottled;
    Milliseconds send_by; /* the deadline of a lease; NEVER without one */
    Overlay *overlay;     /* NULL unless overlay_begin() was called */
    Files *files;         /* NULL unless it is to no server */
    char *cut_off;        /* these three are as in login.h */
    bool was_silent;
    WaitQueue *silence_listeners;
} Connection;

struct Kube {
    Connection *connection;
    bool owns_connection;
    char *user; /* whom it impersonates, or NULL */
    KubeWarningListener *warning_listener;
    void *warning_argument;
    KubeRequestListener *request_listener;
    void *request_argument;
    const SecretTexts *secrets;
    bool logs_no_names;
    size_t under_way; /* its share of the throttle's */
};

/* client.c: one with a connection of its own, which is to nowhere yet. */
Kube *kube_new(void);

/* config.c */
bool config_load(KubeConfig *config, const char *kubeconfig, const char *context, Error *err);
void config_clear(KubeConfig *config);

/* config_context.c: `merged` is a kubeconfig whose entries each have CONFIG_DIRECTORY_KEY, the
 * folder to which their paths are relative. */
#define CONFIG_DIRECTORY_KEY "keelson.dev/directory"
enum {
    CONFIG_FILE_LIMIT = 16 << 20
};
bool config_use_context(KubeConfig *config, const Json *merged, const char *name, Error *err);
bool config_use_cluster(KubeConfig *config, const Json *entry, Error *err);
bool config_use_user(KubeConfig *config, const Json *entry, const Json *cluster, Error *err);
char *config_server_url(const Json *cluster);

/* credentials.c: makes the token or client certificate in the config current. */
bool credentials_renew(Connection *connection, Error *err);

/* api_services.c */

/* Their metadata. It is empty for an identity that may not list them. */
Json *api_services_list(Kube *own, Error *err);
void pending_apis_update(Kube *kube, const Json *services);
bool pending_apis_await_any(const PendingApis *apis);
/* One that is still awaited and fits "GROUP", "GROUP/VERSION" or "GROUP/VERSION/KIND"; or NULL. */
const char *pending_apis_match(const PendingApis *apis, const char *prefix);
void pending_apis_clear(PendingApis *apis);

/* discovery.c */
void discovery_root_clear(DiscoveryRoot *root);
KubeResource kube_resource_copy(const KubeResource *row);
bool discovery_find_plural(const Kube *kube, const char *api_version, const char *plural,
                           KubeResource *resource, Error *err);
/* Moves the answer into the cache, unless a later refresh has ended first. False if the refresh has
 * to be repeated: it confirms a root that an earlier refresh has replaced meanwhile. */
bool discovery_accept(Kube *kube, DiscoveryAnswer *answer);

/* watch.c */
HttpTransfer *watch_open(Kube *kube, const char *collection, KubeFlags flags, const char *version,
                         Milliseconds length, Error *err);
/* The resourceVersion from which a watch would see all that is yet to happen. */
char *watch_current_version(Kube *kube, const char *collection, Error *err);

/* warnings.c */
void warnings_read(const HttpTransfer *transfer, bool is_secret, KubeRemarks *remarks);

/* request.c */
typedef struct {
    const char *method;
    const char *path;
    const char *accept;
    const char *content_type;
    const char *etag; /* for If-None-Match; 304 then counts as success */
    const Buffer *body;
    const Json *object;   /* in place of `body`, for a cluster of files */
    Milliseconds timeout; /* 0 for the default */
    size_t limit;         /* 0 for the default */
    bool is_watch;
    bool is_lease; /* it is sent once: its caller keeps the time */
    bool is_probe;
    KubeRemarks *remarks; /* filled if not NULL */
} KubeRequest;

#define ACCEPT_METADATA "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
#define ACCEPT_METADATA_LIST "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"

/* The Accept header for one object; NULL for the default. */
const char *request_accept_for(KubeFlags flags);
/* Returns once the headers of a successful answer are in. */
HttpTransfer *request_open(Kube *kube, const KubeRequest *request, Error *err);
Json *request_send(Kube *kube, const KubeRequest *request, Error *err);
/* Sends it, or leaves it to the overlay or the files. */
Json *request_json(Kube *kube, const KubeRequest *request, Error *err);

/* overlay.c and overlay_request.c */
void overlay_free(Overlay *overlay);
Json *overlay_answer(Kube *kube, const KubeRequest *request, Error *err);

/* files.c and files_request.c */
void files_free(Files *files);
void files_announce(Kube *kube, const char *path, Json *announced);
/* For a kind that discovery lacks. */
bool files_assume(const Kube *kube, const char *api_version, const char *kind,
                  KubeResource *resource);
Json *files_answer(Kube *kube, const KubeRequest *request, Error *err);
