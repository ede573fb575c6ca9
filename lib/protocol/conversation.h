/* An agent's own id for a conversation. The agent chooses it, and a person may paste it into a command. */
#pragma once

#include "syntax/span.h"

#define CONVERSATION_MAX 128

static inline bool conversation_is_valid(const char *id, size_t size) {
        for (size_t i = 0; i < size; i++)
                if (!byte_is_word(id[i]) && (i == 0 || !byte_in(id[i], ".:-")))
                        return false;
        return size > 0 && size <= CONVERSATION_MAX;
}
