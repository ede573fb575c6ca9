/* The parser: asks the worker for a file's directives, and keeps the answer for a moment, so that a check that had to
 * wait for it can simply start again. The event loop owns it. */
#pragma once

#include <systemd/sd-event.h>

#include "base/clock.h"
#include "base/digest.h"
#include "inspect/directive.h"
#include "inspect/inspect.h"
#include "parser/spawner.h"
#include "policy/policy.h"

typedef struct Parser Parser;

int parser_new(sd_event *event, Spawner *spawner, const Policy *policy, Parser **ret);
void parser_free(Parser *parser);
/* Starts a new worker, and forgets every answer. If that fails, nothing has changed. */
int parser_set_policy(Parser *parser, const Policy *policy);
uint64_t parser_count_answers(const Parser *parser);
/* Of the file that the worker has now, or 0. */
size_t parser_busy_size(const Parser *parser);
/* Whether its worker has yet to load the policy, and the system's files that it compares with. */
bool parser_is_starting(const Parser *parser);

/* -EAGAIN if the worker has been asked, or is busy: the event loop has another turn when it answers. A worker
 * that fails gives 1 and one opaque directive, which says nothing of the file and stands only until the next retry. */
int parser_inspect(Parser *parser, const Subject *subject, const Digest *digest, Directives *ret);

/* When failures should be tried again, or 0. The wait doubles for as long as they go on. */
usec_t parser_retry_at(const Parser *parser);
void parser_forget_failures(Parser *parser);
