#include "command.h"

#include <inttypes.h>
#include <limits.h>
#include <time.h>

#include "keelson/base/text.h"

static const char *const verbs[] = {[COMMAND_NONE] = "answer",
                                    [COMMAND_ROLL_BACK] = "rollback",
                                    [COMMAND_RESUME] = "resume",
                                    [COMMAND_RENDER] = "render",
                                    [COMMAND_TEST] = "test"};

static int read_revision(const char *word)
{
    long number = strtol(word, NULL, 10);
    return number > 0 && number < INT_MAX ? (int)number : 0;
}

Command command_parse(const char *text)
{
    SCOPED(TextList) words = {0};
    text_list_split(&words, text, ' ');
    for (CommandVerb verb = 0; words.count >= 3 && verb < LENGTH(verbs); verb++)
        if (text_equal(words.items[0], verbs[verb]))
            return (Command){.verb = verb,
                             .at = read_revision(words.items[1]),
                             .to = read_revision(words.items[2])};
    return (Command){0};
}

char *command_print(Command command)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return text_format("%s %d %d %" PRId64 ".%09ld", verbs[command.verb], command.at, command.to,
                       (int64_t)now.tv_sec, now.tv_nsec);
}
