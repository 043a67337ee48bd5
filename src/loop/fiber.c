#include "fiber.h"

#include <sys/mman.h>
#include <ucontext.h>

#include "keelson/base/memory.h"

#ifdef KEELSON_SANITIZE
#include <sanitizer/asan_interface.h>
#define announce_switch __sanitizer_start_switch_fiber
#define finish_switch __sanitizer_finish_switch_fiber
#define forget_stack __asan_unpoison_memory_region
#else
#define announce_switch(saved, stack, size) ((void)(saved))
#define finish_switch(saved, stack, size) ((void)(saved))
#define forget_stack(stack, size) ((void)0)
#endif

/* Room to recurse over the deepest JSON that can be parsed. Only touched pages cost memory. */
enum {
    STACK_SIZE = 1 << 20,
    GUARD_SIZE = 64 << 10,
};

struct Fiber {
    ucontext_t context;
    ucontext_t caller;
    char *mapping;
    const void *caller_stack;
    size_t caller_stack_size;
    void (*function)(void *);
    void *argument;
    bool returned;
};

static Fiber *running;

/* swapcontext() in two halves, because AddressSanitizer's wrapper of it wipes what it knows of the
 * target's stack. */
static void jump(ucontext_t *from, const ucontext_t *to)
{
    volatile bool back = false;
    getcontext(from);
    if (back)
        return;
    back = true;
    setcontext(to);
}

static void enter(void)
{
    Fiber *fiber = running;
    finish_switch(NULL, &fiber->caller_stack, &fiber->caller_stack_size);
    fiber->function(fiber->argument);
    fiber->returned = true;
    announce_switch(NULL, fiber->caller_stack, fiber->caller_stack_size);
    setcontext(&fiber->caller);
}

static void prepare(ucontext_t *context, char *stack)
{
    getcontext(context);
    context->uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    makecontext(context, enter, 0);
}

Fiber *fiber_new(void (*function)(void *), void *argument)
{
    char *mapping = mmap(NULL, GUARD_SIZE + STACK_SIZE, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED || mprotect(mapping, GUARD_SIZE, PROT_NONE) != 0)
        memory_exhausted();
    Fiber *fiber = NEW(Fiber);
    *fiber = (Fiber){.mapping = mapping, .function = function, .argument = argument};
    prepare(&fiber->context, mapping + GUARD_SIZE);
    return fiber;
}

void fiber_free(Fiber *fiber)
{
    forget_stack(fiber->mapping + GUARD_SIZE, STACK_SIZE);
    munmap(fiber->mapping, GUARD_SIZE + STACK_SIZE);
    free(fiber);
}

bool fiber_resume(Fiber *fiber)
{
    void *saved = NULL;
    running = fiber;
    announce_switch(&saved, fiber->mapping + GUARD_SIZE, STACK_SIZE);
    jump(&fiber->caller, &fiber->context);
    finish_switch(saved, NULL, NULL);
    running = NULL;
    return fiber->returned;
}

void fiber_yield(void)
{
    Fiber *fiber = running;
    void *saved = NULL;
    announce_switch(&saved, fiber->caller_stack, fiber->caller_stack_size);
    jump(&fiber->context, &fiber->caller);
    finish_switch(saved, &fiber->caller_stack, &fiber->caller_stack_size);
}
