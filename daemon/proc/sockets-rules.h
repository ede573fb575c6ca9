/* What the daemon and its BPF program share: the patterns, the report, and the matcher.
 *
 * A socket is known by two names of its own: the address that its server bound, and the place where that file is
 * now. Neither depends on the link or the mount that a client came through, and both are there from the socket's
 * first moment, so nothing has to be looked up beforehand. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

/* Powers of two: the verifier is shown that an index is in bounds by a mask. */
#define SOCKET_PATTERNS_MAX 128
#define SOCKET_PATTERN_MAX 128
#define SOCKET_NAME_MAX 512
#define SOCKET_COMPONENT_MAX 256

/* Each pattern is stored backwards, since the end of a path tells most. "*" and "?" stay within a component, and
 * a last byte of SOCKET_ANY_HOME takes all that is left. */
#define SOCKET_ANY_HOME '\1'

typedef struct SocketRules {
        __u32 count;
        char patterns[SOCKET_PATTERNS_MAX][SOCKET_PATTERN_MAX];
} SocketRules;

/* The bytes from `start` up to `end`. */
typedef struct SocketName {
        __u32 start, end;
        char bytes[SOCKET_NAME_MAX + SOCKET_COMPONENT_MAX];
} SocketName;

typedef struct SocketReport {
        __u32 pid;
        __u32 server; /* 0 if the process that called listen() is gone */
        __u32 refused;
        SocketName name;
} SocketReport;

/* What there was no room for. */
typedef struct SocketLosses {
        __u64 reports; /* connections that went unseen */
        __u64 members; /* tries to add a run's process, which is then not refused */
} SocketLosses;

/* Start from {0}. Positions count from the end. */
typedef struct SocketMatcher {
        __u32 rule;
        __u32 in_pattern, in_name;
        __u32 star_in_pattern, star_in_name; /* just after the last "*", and where it stops for now */
        __u32 matched;
} SocketMatcher;

static inline char socket_name_at(const SocketName *name, __u32 position) {
        if (position >= name->end - name->start)
                return 0;
        return name->bytes[(name->end - 1 - position) & (SOCKET_NAME_MAX - 1)];
}

/* One step, so that BPF can run it under bpf_loop(). Returns whether there are more to take. */
static inline bool socket_matcher_step(SocketMatcher *m, const SocketRules *rules, const SocketName *name) {
        char wanted = rules->patterns[m->rule & (SOCKET_PATTERNS_MAX - 1)][m->in_pattern & (SOCKET_PATTERN_MAX - 1)];
        char found = socket_name_at(name, m->in_name), next_for_star = socket_name_at(name, m->star_in_name);

        if (m->rule >= rules->count)
                return false;

        if (wanted == SOCKET_ANY_HOME || (wanted == 0 && found == 0)) {
                m->matched = true;
                return false;
        }

        if (wanted == '*') {
                m->star_in_pattern = ++m->in_pattern;
                m->star_in_name = m->in_name;
        } else if (found != 0 && (wanted == found || (wanted == '?' && found != '/'))) {
                m->in_pattern++;
                m->in_name++;
        } else if (m->star_in_pattern > 0 && next_for_star != 0 && next_for_star != '/') {
                m->in_pattern = m->star_in_pattern;
                m->in_name = ++m->star_in_name;
        } else {
                *m = (SocketMatcher){.rule = m->rule + 1};
        }
        return true;
}

#ifndef __bpf__
/* Adds one of the policy's `sockets:`. -E2BIG if there are too many, -ENAMETOOLONG if it is too long. */
int socket_rules_add(SocketRules *rules, const char *glob);
#endif
