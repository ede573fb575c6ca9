#include "scribe.h"

#include <stdio.h>

#include "base/map.h"
#include "copies.h"
#include "ledger/runs.h"
#include "trail.h"
#include "volumes.h"

typedef struct Note {
        struct Note *next;
        usec_t after; /* its event was queued later than this */
        Author author;
        int64_t run, directory;
        bool is_directory, dormant;
        uint8_t file_size;
        char bytes[]; /* the file's identity, then its name */
} Note;

/* All that waits about one file. */
typedef struct Waiting {
        Author author;
        unsigned notes;
} Waiting;

struct Scribe {
        Note *first, *last;
        size_t count;
        Map waiting;
        usec_t dropping_since;
};

int scribe_new(Scribe **ret) {
        *ret = calloc(1, sizeof **ret);
        return *ret ? 0 : -ENOMEM;
}

void scribe_forget(Scribe *scribe) {
        while (scribe->first) {
                Note *note = scribe->first;

                scribe->first = note->next;
                free(note);
        }
        map_clear(&scribe->waiting, free);
        *scribe = (Scribe){0};
}

void scribe_free(Scribe *scribe) {
        if (scribe)
                scribe_forget(scribe);
        free(scribe);
}

int64_t scribe_run(Manager *manager, const Run *run) {
        RunRow row = {run->id, run->agent, run->uid, run->pid, run->argv, run->cgroup};

        return ledger_add_run(manager->ledger, &row);
}

int64_t scribe_process(Manager *manager, Process *process) {
        const Run *run = process->run;

        if (ledger_process_is_kept(manager->ledger, process->row))
                return process->row;

        if (run)
                scribe_run(manager, run);
        process->row = ledger_add_process(manager->ledger, &(ProcessRow){.name = (char *) process->name,
                                                                         .run = run ? run->id : 0,
                                                                         .uid = process->uid,
                                                                         .pid = process->pid,
                                                                         .exe = (char *) process->exe,
                                                                         .argv = (char **) process->argv});
        return process->row;
}

Stamp scribe_stamp(Manager *manager, Process *process) {
        return (Stamp){process->origin, scribe_process(manager, process), ledger_now(manager->ledger)};
}

static bool scribe_await(Scribe *scribe, const FileId *file, const Author *author) {
        Waiting *waiting = map_get(&scribe->waiting, file->bytes, file->size);

        if (!waiting) {
                waiting = calloc(1, sizeof *waiting);
                if (!waiting || map_put(&scribe->waiting, file->bytes, file->size, waiting) < 0) {
                        free(waiting);
                        return false;
                }
        }

        author_merge(&waiting->author, author);
        waiting->notes++;
        return true;
}

/* A file's creation and its close come one after the other, and are written as one. */
static bool scribe_merge(Scribe *scribe, const Deed *deed, const Author *author) {
        Note *last = scribe->last;
        Waiting *waiting;

        if (!last || last->author.stamp.process != deed->stamp.process || last->directory != deed->directory ||
            last->file_size != deed->file->size || memcmp(last->bytes, deed->file->bytes, last->file_size) != 0 ||
            !streq(last->bytes + last->file_size, deed->name) || deed->how == HOW_CREATED)
                return false;

        waiting = map_get(&scribe->waiting, last->bytes, last->file_size);
        if (waiting)
                author_merge(&waiting->author, author);
        author_merge(&last->author, author);
        return true;
}

void scribe_add(Manager *manager, const Deed *deed) {
        Scribe *scribe = manager->scribe;
        Author author = {.stamp = deed->stamp, .how = deed->how};
        size_t name_size = strlen(deed->name) + 1;
        _cleanup_free_ Note *note = NULL;

        if (scribe_merge(scribe, deed, &author))
                return;

        if (scribe->count < SCRIBE_BACKLOG_MAX)
                note = malloc(sizeof *note + deed->file->size + name_size);
        if (!note || (deed->file->size > 0 && !scribe_await(scribe, deed->file, &author))) {
                scribe->dropping_since = scribe->dropping_since ?: manager->drained;
                manager->counters.discarded++;
                return;
        }

        *note = (Note){
                .after = manager->drained,
                .author = author,
                .run = deed->run,
                .directory = deed->directory,
                .is_directory = deed->is_directory,
                .dormant = deed->dormant,
                .file_size = deed->file->size,
        };
        memcpy(note->bytes, deed->file->bytes, deed->file->size);
        memcpy(note->bytes + deed->file->size, deed->name, name_size);

        *(scribe->last ? &scribe->last->next : &scribe->first) = note;
        scribe->last = TAKE_PTR(note);
        scribe->count++;
}

void scribe_add_edit(Manager *manager, const FileId *file, Process *process) {
        Waiting *waiting = map_get(&manager->scribe->waiting, file->bytes, file->size);
        Author author;

        if (waiting)
                waiting->author.editor = scribe_process(manager, process);
        else if (ledger_author(manager->ledger, file, &author))
                ledger_set_editor(manager->ledger, file, scribe_process(manager, process));
}

bool scribe_author(Manager *manager, const FileId *file, Author *ret) {
        const Waiting *waiting = map_get(&manager->scribe->waiting, file->bytes, file->size);

        *ret = (Author){0};
        ledger_author(manager->ledger, file, ret);
        if (waiting) {
                author_merge(ret, &waiting->author);
                ret->editor = waiting->author.editor ?: ret->editor;
        }

        /* Taking one name away from a file does not make it anyone's. */
        return (ret->how & ~(unsigned) HOW_DELETED) != 0;
}

/* Returns its size, or -1. What the file is now also tells a link from a creation, and a name from none. */
static int64_t note_measure(Manager *manager, Note *note, const FileId *file) {
        _cleanup_close_ int fd = volumes_open_file(manager->volumes, file);
        char unnamed[32];
        struct stat st;

        if (fd < 0 || fstat(fd, &st) < 0 || !S_ISREG(st.st_mode))
                return -1;

        if ((note->author.how & HOW_CONTENT) == HOW_CREATED && st.st_nlink > 1)
                note->author.how ^= HOW_CREATED | HOW_LINKED;

        /* What O_TMPFILE calls a file. */
        if (note->bytes[note->file_size] == '#') {
                snprintf(unnamed, sizeof unnamed, "#%llu", (unsigned long long) st.st_ino);
                if (streq(note->bytes + note->file_size, unnamed))
                        note->run = 0;
        }
        return st.st_size;
}

static void note_write_author(Manager *manager, Note *note, const FileId *file) {
        Waiting *waiting = map_get(&manager->scribe->waiting, file->bytes, file->size);
        bool content = (note->author.how & HOW_CONTENT) && !note->is_directory;
        int64_t size = content ? note_measure(manager, note, file) : -1;

        if (note->author.how != HOW_DELETED)
                ledger_add_author(manager->ledger, file, &note->author, size);
        if (size > 0 && !note->dormant)
                copies_note(manager, file, size);

        if (waiting && --waiting->notes == 0) {
                if (waiting->author.editor)
                        ledger_set_editor(manager->ledger, file, waiting->author.editor);
                free(map_remove(&manager->scribe->waiting, file->bytes, file->size));
        }
}

static void note_write(Manager *manager, Note *note) {
        FileId file = {.size = note->file_size};
        Touch touch;

        memcpy(file.bytes, note->bytes, file.size);
        if (file.size > 0)
                note_write_author(manager, note, &file);

        /* A run's list is of files, and of directories only where they were moved. */
        if (note->run == 0 || (note->is_directory && !(note->author.how & HOW_RENAMED)))
                return;

        touch.run = note->run;
        touch.directory = note->directory;
        touch.how = note->author.how;
        touch.process = note->author.stamp.process;
        touch.time = note->author.stamp.time;
        snprintf(touch.name, sizeof touch.name, "%s", note->bytes + file.size);
        ledger_add_touch(manager->ledger, &touch);
}

bool scribe_work(Manager *manager, usec_t until) {
        Scribe *scribe = manager->scribe;

        if (scribe->dropping_since) {
                trail_gap(manager, scribe->dropping_since, false,
                          "files were written faster than their authors could be saved");
                scribe->dropping_since = 0;
        }

        for (unsigned i = 1; scribe->first && !ledger_error(manager->ledger); i++) {
                _cleanup_free_ Note *note = scribe->first;

                scribe->first = note->next;
                scribe->count--;
                note_write(manager, note);
                if (i % 2 == 0 && clock_monotonic() >= until)
                        break;
        }

        if (!scribe->first) {
                scribe->last = NULL;
                map_clear(&scribe->waiting, free);
        }
        return scribe->first;
}

usec_t scribe_written(const Manager *manager) {
        const Scribe *scribe = manager->scribe;

        return scribe->first ? scribe->first->after : scribe->dropping_since ?: manager->drained;
}
