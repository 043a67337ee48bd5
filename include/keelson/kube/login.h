/* A connection to another cluster, from a kubeconfig that is not to be trusted. */
#pragma once

#include "keelson/kube/client.h"
#include "keelson/loop/task.h"

/* What the current context needs, and nothing else: {cluster, user}, as in a kubeconfig. Fails with
 * ERROR_INVALID if any entry would have Keelson run a program, read a file, go through a proxy or
 * skip a check. Sends nothing. */
Json *login_read(const Json *kubeconfig, Error *err);
/* The URL that would be dialled, in its plain form. Borrowed. */
const char *login_server(const Json *login);

/* It shares no connection and no credential with `home`, but it adds to its counters, and sends
 * nothing once its Lease has run out. `home` must outlive it. */
Kube *login_open(const Kube *home, const Json *login, Error *err);

/* The rest is for what login_open() has returned. */

/* Makes the requests under way fail, and later ones too but for KUBE_PROBE, until it is called with
 * NULL. `why` is their message. */
void kube_cut_off(Kube *kube, const char *why);
/* `listeners` is woken whenever a request gets no answer, which kube_take_silence() then tells. */
void kube_on_silence(Kube *kube, WaitQueue *listeners);
bool kube_take_silence(Kube *kube);
/* Closes its spare connections if no request has ended since `since`, and tells whether so. */
bool kube_close_idle(Kube *kube, Milliseconds since);
