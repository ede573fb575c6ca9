/* For tests of the ledger: a state directory, and rows to fill it with. */
#pragma once

#include <dirent.h>
#include <stdio.h>

#include "base/path.h"
#include "base/strv.h"
#include "ledger/authors.h"
#include "ledger/decisions.h"
#include "ledger/events.h"
#include "ledger/gaps.h"
#include "ledger/pointers.h"
#include "ledger/query.h"
#include "ledger/rechecks.h"
#include "ledger/retention.h"
#include "ledger/slots.h"
#include "unit.h"

#define ALICE 1000
#define BOB 1001
#define ROWS(ledger, from) query_one(ledger, "SELECT count(*) FROM " from)

typedef struct State {
        char dir[64];
        Ledger *ledger;
} State;

/* In memory, since no test is about the speed of a disk. The name would break a careless URI. */
static inline State state_empty(void) {
        State state = {"/dev/shm/handoff test?%41#-XXXXXX"};

        ck_assert(mkdtemp(state.dir));
        return state;
}

static inline Ledger *state_reopen(State *state) {
        ledger_free(TAKE_PTR(state->ledger));
        ck_assert_int_eq(ledger_open(state->dir, &state->ledger), 0);
        return state->ledger;
}

static inline State state_new(void) {
        State state = state_empty();

        state_reopen(&state);
        return state;
}

/* Counts the files whose names start like this, and may delete them. */
static inline size_t state_files(const State *state, const char *prefix, bool delete) {
        DIR *dir = opendir(state->dir);
        size_t count = 0;

        for (struct dirent *entry; dir && (entry = readdir(dir));)
                if (entry->d_name[0] != '.' && startswith(entry->d_name, prefix)) {
                        count++;
                        if (delete)
                                unlinkat(dirfd(dir), entry->d_name, 0);
                }
        if (dir)
                closedir(dir);
        return count;
}

static inline void state_done(State *state) {
        ledger_free(state->ledger);
        state_files(state, "", true);
        rmdir(state->dir);
}

#define STATE(state, ledger_)                                                                                          \
        _cleanup_(state_done) State state = state_new();                                                               \
        Ledger *ledger_ = state.ledger

static inline FileId file_numbered(ino_t number) {
        FileId file;

        file_id_from_stat(&(struct stat){.st_dev = 1, .st_ino = number}, &file);
        return file;
}

static inline Digest digest_named(const char *text) {
        return digest_of(text, strlen(text));
}

static inline int64_t add_run(Ledger *ledger, uid_t uid) {
        return ledger_add_run(ledger, &(RunRow){.agent = "codex", .uid = uid, .argv = (char *[]){"codex", "", NULL}});
}

static inline Stamp add_writer(Ledger *ledger, int64_t run) {
        ProcessRow row = {"codex", run, ALICE, 42, "/bin/sh", (char *[]){"sh", "-c", "true", NULL}};

        return (Stamp){run ? ORIGIN_AGENT : ORIGIN_HOST, ledger_add_process(ledger, &row), ledger_now(ledger)};
}

/* A slot of Alice's that is its own item. Its strings are borrowed, and its content is its path. */
static inline Slot slot_at(const char *path, Action action, Stamp stamp) {
        Digest digest = digest_named(path);

        return (Slot){.directory = file_numbered((ino_t) digest_short(&digest)),
                      .family = "git-hook",
                      .path = (char *) path,
                      .group = (char *) path,
                      .uid = ALICE,
                      .version = {FILE_REGULAR, digest, 10, true},
                      .action = action,
                      .stamp = stamp,
                      .writer = stamp.process};
}

static inline int64_t add_slot(Ledger *ledger, Slot slot) {
        ledger_save_slot(ledger, &slot);
        return slot.id;
}

static inline void add_approval(Ledger *ledger, int64_t slot, const char *content, uid_t uid) {
        ledger_add_approval(ledger,
                            &(Approval){slot, NULL, "git-hook", digest_named(content), uid, ledger_now(ledger)});
}

static inline void assert_sound(Ledger *ledger) {
        ck_assert_int_eq(query_one(ledger, "SELECT integrity_check = 'ok' FROM pragma_integrity_check"), 1);
}
