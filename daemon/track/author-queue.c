#include "track/author-queue.h"

#include <stdio.h>

#include "base/cleanup.h"
#include "base/timing.h"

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

void author_queue_clear(AuthorQueue *authors) {
        while (authors->first) {
                Note *note = authors->first;

                authors->first = note->next;
                free(note);
        }
        map_clear(&authors->waiting, free);
        authors->last = NULL;
        authors->count = 0;
        authors->dropping_since = 0;
}

static bool index_note(AuthorQueue *authors, const FileId *file, const Author *author) {
        Waiting *waiting = map_get(&authors->waiting, file->bytes, file->size);

        if (!waiting) {
                waiting = calloc(1, sizeof *waiting);
                if (!waiting || map_put(&authors->waiting, file->bytes, file->size, waiting) < 0) {
                        free(waiting);
                        return false;
                }
        }

        author_merge(&waiting->author, author);
        waiting->notes++;
        return true;
}

/* A file's creation and its close come one after the other, and are written as one. */
static bool author_queue_merge(AuthorQueue *authors, const FileAction *action, const Author *author) {
        Note *last = authors->last;
        Waiting *waiting;

        if (!last || last->author.stamp.process != action->stamp.process || last->directory != action->directory ||
            last->file_size != action->file->size || memcmp(last->bytes, action->file->bytes, last->file_size) != 0 ||
            !streq(last->bytes + last->file_size, action->name) ||
            (action->how & ~(unsigned) HOW_CHECKED_OUT) == HOW_CREATED)
                return false;

        waiting = map_get(&authors->waiting, last->bytes, last->file_size);
        if (waiting)
                author_merge(&waiting->author, author);
        author_merge(&last->author, author);
        return true;
}

void author_queue_add(AuthorQueue *authors, const FileAction *action) {
        Author author = {.stamp = action->stamp, .how = action->how};
        size_t name_size = strlen(action->name) + 1;
        _cleanup_free_ Note *note = NULL;

        if (author_queue_merge(authors, action, &author))
                return;

        if (authors->count < AUTHOR_QUEUE_MAX)
                note = malloc(sizeof *note + action->file->size + name_size);
        if (!note || (action->file->size > 0 && !index_note(authors, action->file, &author))) {
                authors->dropping_since = authors->dropping_since ?: authors->gaps->seen_until;
                authors->discarded++;
                return;
        }

        *note = (Note){
                .after = authors->gaps->seen_until,
                .author = author,
                .run = action->run,
                .directory = action->directory,
                .is_directory = action->is_directory,
                .dormant = action->dormant,
                .file_size = action->file->size,
        };
        memcpy(note->bytes, action->file->bytes, action->file->size);
        memcpy(note->bytes + action->file->size, action->name, name_size);

        *(authors->last ? &authors->last->next : &authors->first) = note;
        authors->last = TAKE_PTR(note);
        authors->count++;
}

void author_queue_add_edit(AuthorQueue *authors, const FileId *file, Process *process) {
        Waiting *waiting = map_get(&authors->waiting, file->bytes, file->size);
        Author author;

        if (waiting)
                waiting->author.editor = process_save(authors->ledger, process);
        else if (ledger_author(authors->ledger, file, &author))
                ledger_set_editor(authors->ledger, file, process_save(authors->ledger, process));
}

bool author_queue_find(AuthorQueue *authors, const FileId *file, Author *ret) {
        const Waiting *waiting = map_get(&authors->waiting, file->bytes, file->size);

        *ret = (Author){0};
        ledger_author(authors->ledger, file, ret);
        if (waiting) {
                author_merge(ret, &waiting->author);
                ret->editor = waiting->author.editor ?: ret->editor;
        }

        /* Taking one name away from a file does not make it anyone's. */
        return (ret->how & ~(unsigned) HOW_DELETED) != 0;
}

bool author_queue_has(AuthorQueue *authors, const FileId *file) {
        return map_get(&authors->waiting, file->bytes, file->size);
}

bool author_queue_find_at(AuthorQueue *authors, const char *path, struct stat *ret_st, Author *ret) {
        FileId file;

        *ret_st = (struct stat){0};
        return volumes_stat(authors->volumes, path, ret_st, &file) == 0 && author_queue_find(authors, &file, ret);
}

/* Returns its size, or -1. What the file is now also tells a link from a creation, and a name from none. */
static int64_t note_measure(AuthorQueue *authors, Note *note, const FileId *file) {
        _cleanup_close_ int fd = volumes_open_file(authors->volumes, file);
        char unnamed[32];
        struct stat st;

        if (fd < 0 || fstat(fd, &st) < 0 || !S_ISREG(st.st_mode))
                return -1;

        if ((note->author.how & HOW_CONTENT) == HOW_CREATED && st.st_nlink > 1)
                note->author.how = (note->author.how & ~(unsigned) (HOW_CREATED | HOW_CHECKED_OUT)) | HOW_LINKED;

        /* What O_TMPFILE calls a file. */
        if (note->bytes[note->file_size] == '#') {
                snprintf(unnamed, sizeof unnamed, "#%llu", (unsigned long long) st.st_ino);
                if (streq(note->bytes + note->file_size, unnamed))
                        note->run = 0;
        }
        return st.st_size;
}

static void author_queue_keep_small(AuthorQueue *authors, const FileId *file, int64_t size) {
        authors->small[authors->next_small] = (SmallFile){*file, size};
        authors->next_small = (authors->next_small + 1) % SMALL_FILES_KEPT;
        authors->n_small += authors->n_small < SMALL_FILES_KEPT;
}

bool author_queue_take_small(AuthorQueue *authors, SmallFile *ret) {
        if (authors->n_small == 0)
                return false;

        authors->n_small--;
        authors->next_small = (authors->next_small + SMALL_FILES_KEPT - 1) % SMALL_FILES_KEPT;
        *ret = authors->small[authors->next_small];
        return true;
}

static void note_write_author(AuthorQueue *authors, Note *note, const FileId *file) {
        Waiting *waiting = map_get(&authors->waiting, file->bytes, file->size);
        bool content = (note->author.how & HOW_CONTENT) && !note->is_directory;
        int64_t size = content ? note_measure(authors, note, file) : -1;

        if (note->author.how != HOW_DELETED)
                ledger_add_author(authors->ledger, file, &note->author, size);
        if (size > 0 && size <= SMALL_FILE_MAX && !note->dormant)
                author_queue_keep_small(authors, file, size);

        if (waiting && --waiting->notes == 0) {
                if (waiting->author.editor)
                        ledger_set_editor(authors->ledger, file, waiting->author.editor);
                free(map_remove(&authors->waiting, file->bytes, file->size));
        }
}

static void note_write(AuthorQueue *authors, Note *note) {
        FileId file = {.size = note->file_size};
        Touch touch;

        memcpy(file.bytes, note->bytes, file.size);
        if (file.size > 0)
                note_write_author(authors, note, &file);

        /* A run's list is of files, and of directories only where they were moved. */
        if (note->run == 0 || (note->is_directory && !(note->author.how & HOW_RENAMED)))
                return;

        touch.run = note->run;
        touch.directory = note->directory;
        touch.how = note->author.how;
        touch.process = note->author.stamp.process;
        touch.time = note->author.stamp.time;
        snprintf(touch.name, sizeof touch.name, "%s", note->bytes + file.size);
        ledger_add_touch(authors->ledger, &touch);
}

bool author_queue_work(AuthorQueue *authors, usec_t until) {
        if (authors->dropping_since) {
                gaps_record(authors->gaps, authors->dropping_since,
                            "files were written faster than their authors could be saved");
                authors->dropping_since = 0;
        }

        for (unsigned i = 1; authors->first && !ledger_error(authors->ledger); i++) {
                _cleanup_free_ Note *note = authors->first;

                authors->first = note->next;
                authors->count--;
                note_write(authors, note);
                if (i % 2 == 0 && clock_now(authors->clock) >= until)
                        break;
        }

        if (!authors->first) {
                authors->last = NULL;
                map_clear(&authors->waiting, free);
        }
        return authors->first;
}

usec_t author_queue_saved_until(AuthorQueue *authors) {
        return authors->first ? authors->first->after : authors->dropping_since ?: authors->gaps->seen_until;
}

bool author_queue_may_wait(AuthorQueue *authors) {
        usec_t age = authors->first ? ledger_now(authors->ledger) - authors->first->author.stamp.time : 0;

        return age < AUTHOR_DELAY && authors->count < AUTHOR_QUEUE_MAX / 16 && !authors->dropping_since;
}
