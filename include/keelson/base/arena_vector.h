/* VECTORs whose items live in an arena, and so are never freed one by one. */
#pragma once

#include <string.h>

#include "keelson/base/arena.h"
#include "keelson/base/vector.h"

/* Like VECTOR_PUSH, for a vector that has grown only this way. */
#define ARENA_PUSH(arena, vector, ...)                                          \
    do {                                                                        \
        __typeof__(vector) grown_ = (vector);                                   \
        __typeof__(*grown_->items) pushed_ = __VA_ARGS__;                       \
        if (grown_->count == grown_->capacity) {                                \
            grown_->capacity = grown_->capacity ? grown_->capacity * 2 : 4;     \
            void *moved_ = arena_new(arena, grown_->capacity * sizeof pushed_); \
            if (grown_->count)                                                  \
                memcpy(moved_, grown_->items, grown_->count * sizeof pushed_);  \
            grown_->items = moved_;                                             \
        }                                                                       \
        grown_->items[grown_->count++] = pushed_;                               \
    } while (0)
