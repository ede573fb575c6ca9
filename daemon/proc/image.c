#include "proc/image.h"

#include <fcntl.h>
#include <linux/openat2.h>

#include "base/cleanup.h"
#include "base/io.h"
#include "base/path.h"
#include "base/strv.h"
#include "base/timing.h"
#include "policy/action.h"
#include "proc/procfs.h"

#define IMAGES_BUDGET ((size_t) 8 << 20)
#define MARKER_NAME_MAX 64

void images_done(Images *images) {
        timed_calls_done(&images->calls);
        timed_calls_done(&images->host_calls);
}

static size_t read_arguments(Images *images, pid_t pid, bool hostile, char text[static TIMED_CALL_SIZE_MAX]) {
        _cleanup_close_ int fd = procfs_open(pid, "cmdline", O_RDONLY);
        ssize_t n;

        if (fd < 0)
                return 0;

        n = hostile ? timed_read(&images->calls, take_fd(&fd), FOREIGN_CALL_TIMEOUT, text)
                    : read(fd, text, TIMED_CALL_SIZE_MAX);
        return n > 0 ? (size_t) n : 0;
}

/* One allocation: the Image, the argument pointers, the arguments and the executable's path. */
static Image *image_new(const char *exe, const char *arguments, size_t length) {
        size_t starts[IMAGE_ARGUMENTS_MAX], count = 0, size;
        Image *image;
        char **argv, *text;

        for (size_t i = 0; i < length && count < IMAGE_ARGUMENTS_MAX; i += strnlen(arguments + i, length - i) + 1)
                starts[count++] = i;

        size = sizeof *image + (count + 1) * sizeof *argv + length + 1 + strlen(exe) + 1;
        image = calloc(1, size);
        if (!image)
                return NULL;

        argv = (char **) (image + 1);
        text = memcpy(argv + count + 1, arguments, length);
        for (size_t i = 0; i < count; i++)
                argv[i] = text + starts[i];

        *image = (Image){1, size, memcpy(text + length + 1, exe, strlen(exe) + 1), count > 0 ? argv : NULL};
        return image;
}

Image *image_read(Images *images, pid_t pid, bool hostile) {
        char exe[PATH_MAX], arguments[TIMED_CALL_SIZE_MAX] = "";
        size_t length = 0;
        Image *image;

        /* A flood from within a run must not leave us unable to recognise the next agent. */
        if ((hostile && images->bytes > 2 * IMAGES_BUDGET) || procfs_link(pid, "exe", exe) < 0)
                return NULL;
        if (!hostile || images->bytes < IMAGES_BUDGET)
                length = read_arguments(images, pid, hostile, arguments);

        image = image_new(exe, arguments, length);
        if (image)
                images->bytes += image->size;
        return image;
}

Image *image_make(Images *images, const char *exe, char *const *argv) {
        _cleanup_(buffer_done) Buffer arguments = {0};
        Image *image;

        STRV_FOREACH(argument, argv)
                if (buffer_append(&arguments, *argument, strlen(*argument) + 1) < 0)
                        return NULL;

        image = image_new(exe, buffer_string(&arguments), arguments.size);
        if (image)
                images->bytes += image->size;
        return image;
}

Image *image_ref(Image *image) {
        if (image)
                image->refs++;
        return image;
}

void image_unref(Images *images, Image *image) {
        if (!image || --image->refs > 0)
                return;

        images->bytes -= image->size;
        free(image);
}

/* Follows links as the process would, in its own root. O_PATH raises no permission event. */
static ssize_t resolve_in_root(int root, char path[static TIMED_CALL_SIZE_MAX]) {
        _cleanup_close_ int fd = io_open(root, path, O_PATH, RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS);
        int r = fd < 0 ? fd : io_path(fd, path);

        return r < 0 ? r : (ssize_t) strlen(path) + 1;
}

/* On the reader's thread, since the path is the process's choice and can lead to a server that is away. */
static bool resolve_script(TimedCalls *calls, pid_t pid, const char *argument, char ret[static PATH_MAX]) {
        int root;

        if (argument[0] == '/')
                path_prefix(argument, PATH_MAX, ret);
        else if (procfs_link(pid, "cwd", ret) < 0 || path_join(ret, argument, ret) < 0)
                return false;

        root = procfs_open(pid, "root", O_PATH | O_DIRECTORY);
        return root >= 0 && timed_call(calls, resolve_in_root, root, FOREIGN_CALL_TIMEOUT, ret) > 0;
}

static const Program *script_program(TimedCalls *calls, const Image *image, pid_t pid, const Policy *policy,
                                     const char *argument) {
        const Program *program = NULL;
        char script[PATH_MAX];

        if (resolve_script(calls, pid, argument, script))
                program = policy_program(policy, image->exe, script);

        /* A link's own name, or a module's, can be the one that the policy knows. */
        return program ?: policy_program(policy, image->exe, argument);
}

const Program *image_program(Images *images, const Image *image, pid_t pid, bool hostile, const Policy *policy) {
        const Program *program = policy_program(policy, image->exe, NULL);
        bool after_option = false;

        if ((program && program->origin == ORIGIN_AGENT) || !image->argv || !policy_is_interpreter(policy, image->exe))
                return program;

        /* We do not know which options take a value, so a word after an option may be either that or the script. */
        for (char **argument = image->argv + 1; *argument; argument++) {
                const Program *script;

                if ((*argument)[0] == '-') {
                        after_option = !strchr(*argument, '=');
                        continue;
                }

                script = script_program(hostile ? &images->calls : &images->host_calls, image, pid, policy, *argument);
                if (script && script != program)
                        return script;
                if (!after_option)
                        break;
                after_option = false;
        }
        return program ?: policy_program_by_command_line(policy, image->exe, image->argv);
}

typedef struct MarkerSearch {
        const Policy *policy; /* to look for its agents' markers, or NULL */
        const Program *found;
        char *const *names; /* to look for these */
        bool has_name;
        char name[MARKER_NAME_MAX];
        size_t length;
        enum {
                IN_NAME,
                AT_VALUE,
                SKIPPING,
        } state;
} MarkerSearch;

static void consider_name(MarkerSearch *search) {
        const Program *program =
                search->policy ? policy_program_by_marker(search->policy, search->name, search->length) : NULL;

        STRV_FOREACH(name, search->names)
                search->has_name |= strlen(*name) == search->length && memcmp(*name, search->name, search->length) == 0;

        /* A marker that many agents share belongs to an entry with no files of its own. A precise one says more. */
        if (program && (!search->found || (program->state && !search->found->state)))
                search->found = program;
}

static void search_byte(MarkerSearch *search, char c) {
        if (c == 0) { /* so an empty value counts as unset */
                search->state = IN_NAME;
                search->length = 0;
        } else if (search->state == AT_VALUE) {
                consider_name(search);
                search->state = SKIPPING;
        } else if (search->state == IN_NAME) {
                if (c == '=')
                        search->state = AT_VALUE;
                else if (search->length < sizeof search->name)
                        search->name[search->length++] = c;
                else
                        search->state = SKIPPING;
        }
}

static MarkerSearch search_environment(pid_t pid, MarkerSearch search) {
        _cleanup_close_ int fd = procfs_open(pid, "environ", O_RDONLY);
        char chunk[16384];

        for (ssize_t n = sizeof chunk; fd >= 0 && n == sizeof chunk;) {
                n = read(fd, chunk, sizeof chunk);
                for (ssize_t i = 0; i < n; i++)
                        search_byte(&search, chunk[i]);
                if (n > 0)
                        explicit_bzero(chunk, (size_t) n);
        }
        return search;
}

const Program *image_marker(pid_t pid, const Policy *policy) {
        return search_environment(pid, (MarkerSearch){.policy = policy}).found;
}

bool image_has_marker(pid_t pid, char *const *names) {
        return search_environment(pid, (MarkerSearch){.names = names}).has_name;
}
