/* Makes a ledger in which agents have written FILES files, by the calls that the daemon makes for each. */
#include <err.h>
#include <errno.h>
#include <stdio.h>

#include "ledger/authors.h"
#include "ledger/gaps.h"
#include "ledger/query.h"
#include "ledger/runs.h"

#define FILES_PER_RUN 2000
#define FILES_PER_PROCESS 100
#define FILES_PER_DIRECTORY 8
#define FILES_PER_COMMIT 1000000
#define FILESYSTEM 0x5ca1ab1e /* even, as a disk's is, so that retention keeps its files while it is not mounted */
#define USER 1000

typedef struct Filler {
        Ledger *ledger;
        unsigned short seed[3];
        uint32_t inode;
        bool installing; /* this run fills a node_modules, whose files are not hashed ahead of need */
        Touch touch;
} Filler;

static uint32_t draw(Filler *filler) {
        return (uint32_t) jrand48(filler->seed);
}

static const char *word(Filler *filler) {
        static const char *const words[] = {"index",  "parser",  "util",   "config",    "types",  "stream",
                                            "helper", "request", "format", "component", "schema", "resolve",
                                            "core",   "plugin",  "test",   "transform"};

        return words[draw(filler) % ELEMENTSOF(words)];
}

/* As ext4 makes them: inode numbers that mostly rise, with a jump to another block group now and then. */
static FileId next_file(Filler *filler) {
        Handle h = {.handle = {.handle_type = 1, .handle_bytes = 2 * sizeof(uint32_t)}};
        uint32_t fields[2];
        FileId file;

        filler->inode = draw(filler) % 512 == 0 ? draw(filler) % (1u << 26) : filler->inode + 1;
        fields[0] = filler->inode;
        fields[1] = draw(filler);
        memcpy(h.storage + sizeof h.handle, fields, sizeof fields);
        file_id_from_handle(FILESYSTEM, &h.handle, &file);
        return file;
}

static Author next_author(Filler *filler, unsigned how) {
        return (Author){.stamp = {ORIGIN_AGENT, filler->touch.process, ledger_now(filler->ledger)}, .how = how};
}

static void add_run(Filler *filler) {
        char *argv[] = {"claude", "--permission-mode", "acceptEdits", NULL};
        RunRow row = {.agent = "claude", .uid = USER, .pid = (pid_t) (draw(filler) % 4000000), .argv = argv};

        filler->touch.run = ledger_add_run(filler->ledger, &row);
        filler->installing = draw(filler) % 3 > 0;
        ledger_end_run(filler->ledger, filler->touch.run);
}

static void add_process(Filler *filler) {
        char *argv[] = {"node", "/usr/share/nodejs/npm/bin/npm-cli.js", "run", "build", "--workspace", "server", NULL};
        ProcessRow row = {.name = "claude",
                          .run = filler->touch.run,
                          .uid = USER,
                          .pid = (pid_t) (draw(filler) % 4000000),
                          .exe = "/usr/bin/node",
                          .argv = argv};

        filler->touch.process = ledger_add_process(filler->ledger, &row);
}

static void add_directory(Filler *filler) {
        Author author = next_author(filler, HOW_CREATED);
        FileId file = next_file(filler);
        char path[PATH_MAX];

        snprintf(path, sizeof path, "/home/alice/src/project-%d/%s/%s-%s/lib/%s", (int) filler->touch.run,
                 filler->installing ? "node_modules" : "packages", word(filler), word(filler), word(filler));
        ledger_add_author(filler->ledger, &file, &author, -1);
        filler->touch.directory = ledger_add_directory(filler->ledger, &file, path);
}

static void add_file(Filler *filler, long number) {
        static const char *const endings[] = {"js", "d.ts", "js.map", "json", "py", "md"};
        Author author = next_author(filler, HOW_CONTENT);
        FileId file = next_file(filler);
        int64_t magnitude = INT64_C(128) << draw(filler) % 9, size = magnitude + draw(filler) % magnitude;

        ledger_add_author(filler->ledger, &file, &author, size);
        if (!filler->installing)
                ledger_set_author_digest(filler->ledger, &file, size,
                                         (int64_t) ((uint64_t) draw(filler) << 32 | draw(filler) | 1));

        filler->touch.how = author.how;
        filler->touch.time = author.stamp.time;
        snprintf(filler->touch.name, sizeof filler->touch.name, "%s-%s%ld.%s", word(filler), word(filler),
                 number % FILES_PER_DIRECTORY, endings[draw(filler) % ELEMENTSOF(endings)]);
        ledger_add_touch(filler->ledger, &filler->touch);
}

static void commit(Ledger *ledger) {
        ledger_set_watermark(ledger, ledger_now(ledger));
        if (ledger_commit(ledger, false) < 0 || ledger_error(ledger) || ledger_trouble(ledger))
                errx(EXIT_FAILURE, "%s", ledger_trouble(ledger) ?: "the ledger cannot be written");
        ledger_checkpoint(ledger_path(ledger));
}

int main(int argc, char **argv) {
        long files = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
        Filler filler = {.seed = {1, 2, 3}};

        if (files <= 0)
                errx(2, "usage: fill-ledger DIR FILES");
        if ((errno = -ledger_open(argv[1], &filler.ledger)))
                err(EXIT_FAILURE, "%s", argv[1]);

        /* This makes filling quicker, and the file no different. */
        sqlite3_exec(filler.ledger->db, "PRAGMA cache_size = -524288", NULL, NULL, NULL);

        for (long i = 0; i < files; i++) {
                if (i % FILES_PER_RUN == 0)
                        add_run(&filler);
                if (i % FILES_PER_PROCESS == 0)
                        add_process(&filler);
                if (i % FILES_PER_DIRECTORY == 0)
                        add_directory(&filler);
                add_file(&filler, i);
                if ((i + 1) % FILES_PER_COMMIT == 0 || i + 1 == files)
                        commit(filler.ledger);
        }

        ledger_free(filler.ledger);
        return 0;
}
