/* A `keelson-render` child, and the frames of render_protocol.h to and from it. */
#pragma once

#include "keelson/base/render_protocol.h"
#include "keelson/loop/child.h"

/* `memory` is in bytes; 0 leaves the child's own limit. */
Child *confined_start(size_t memory, Milliseconds timeout, Error *err);
/* How many have been started. */
uint64_t confined_starts(void);

void confined_send(Child *child, FrameType type, const char *payload, size_t length);

/* The caller judges the length in the header before it takes the payload. If the child has ended,
 * these say why. */
bool confined_receive_header(Child *child, FrameHeader *header, Error *err);
bool confined_receive_payload(Child *child, const FrameHeader *header, Buffer *payload, Error *err);
/* After one of them has failed. */
bool confined_ran_out_of_memory(const Child *child);
