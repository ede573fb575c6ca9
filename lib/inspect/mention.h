/* A family's `mentions`: references that are found in a script by its text, whatever its language. */
#pragma once

#include "inspect/refer.h"
#include "syntax/span.h"

bool mention_is_in(Span span, char *const *texts);
/* -E2BIG as for refer_by_template(). */
int mention_follow(Referrer *referrer, Directive *directive, const Referral *referral);
