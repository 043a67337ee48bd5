/* What a person asks of the operator once, in an annotation: "VERB AT TO ID". AT is the latest
 * revision in the history as that person saw it. A command lapses with the next revision, so it
 * cannot be carried out twice, not even after a restore from a backup. */
#pragma once

#define ANNOTATION_COMMAND "keelson.dev/command"

typedef enum {
    COMMAND_NONE, /* it asks only for an answer, once a pass has seen the other annotations */
    COMMAND_ROLL_BACK,
    COMMAND_RESUME,
    COMMAND_RENDER,
    COMMAND_TEST,
} CommandVerb;

typedef struct {
    CommandVerb verb;
    int at;
    int to; /* the revision to roll back to */
} Command;

Command command_parse(const char *text);
/* With an ID of its own. */
char *command_print(Command command);
